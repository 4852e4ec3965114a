"""Average several heads into one, and stand it before a plain backdrop."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.align import Window
from facecore.geometry.filters import blur, grown, local_mean, luminance, ramp, times
from facecore.geometry.mesh import clockwise
from facecore.geometry.warp import Raster, look_up, pixel_places

BACKDROP_RGB = np.array([217, 221, 220], np.float32)  # as in the London set
FLOW_PASSES = 3
SHARPENING = 0.7  # averaging dulls fine detail
# In face heights below the centre: the mean head gives way to the body's neck, and then to its shirt.
EARS_END, JAW_ENDS, NECK_STARTS, SHIRT_STARTS = (0.25, 0.17), (0.38, 0.28), (0.16, 0.3), (0.52, 0.6)
NECK_HALF_WIDTH = 0.255  # face heights, of a child
JUMPER_RGB = np.array([62, 88, 128], np.float32)


@dataclass(frozen=True)
class CroppedHead:
    """One person, seen through the portrait's window."""

    rgb: np.ndarray  # float
    points: np.ndarray
    skin: np.ndarray
    hair: np.ndarray


def portrait(sitters: list[CroppedHead], window: Window, body: CroppedHead | None) -> np.ndarray:
    """Return the sitters' mean head. Collars never line up, so the neck and shirt are one studio photo's, or drawn."""
    face_px = window.side_px / window.side
    x, y = window.frame.outward(pixel_places(sitters[0].rgb.shape)).astype(np.float32).transpose(2, 0, 1)
    mean = np.mean([sitter.points for sitter in sitters], axis=0)
    oval = regions.region_mask(mean, [regions.OVAL], x.shape)
    face = blur(grown(oval, -0.006 * face_px), 0.005 * face_px)
    behind = times(np.full((*x.shape, 3), BACKDROP_RGB), 1 - 0.04 * (x**2 + y**2))
    head, cover = mean_head(sitters, mean, oval, behind, face_px)
    if body is None:
        behind = _with_plain_neck(behind, np.median(head[oval > 0.5], axis=0), oval, x, y, face_px)
    else:
        rgb, skin = np.split(_warped(np.dstack([body.rgb, body.skin]), body.points, mean), [3], axis=2)
        plain = local_mean(rgb, ((np.abs(x) > 0.7) & (y < 0.4)).astype(np.float32), 0.2 * face_px)
        rgb = rgb * behind / plain
        cheeks = (oval > 0.5) & (y > 0)
        tint = np.median(head[cheeks], axis=0) / np.median(rgb[cheeks], axis=0)
        not_shirt = ramp(rgb[..., 0] - rgb[..., 2], 2, 22) * grown(skin[..., 0], 0.06 * face_px)
        rgb = rgb * (1 + not_shirt[..., None] * (tint - 1))
        neck = blur(
            grown(np.maximum(skin[..., 0], (np.abs(x) < 0.2) * np.float32(1)), 0.025 * face_px), 0.008 * face_px
        ) * ramp(y, *NECK_STARTS)
        behind = _over(rgb, behind, np.maximum(neck, ramp(y, *SHIRT_STARTS)))
    cover = cover * np.maximum(ramp(y, *EARS_END), ramp(y, *JAW_ENDS) * ramp(blur(oval, 0.02 * face_px), 0.1, 0.3))
    return cv2.convertScaleAbs(np.maximum(_over(head, behind, np.maximum(cover, face)), 0))


def _with_plain_neck(
    backdrop: np.ndarray, skin_rgb: np.ndarray, oval: np.ndarray, x: np.ndarray, y: np.ndarray, face_px: float
) -> np.ndarray:
    """Draw the little of a neck and jumper that a close portrait shows. The children's photos end at the chin."""
    shade = 1 - 0.5 * np.roll(blur(oval, 0.04 * face_px), round(0.04 * face_px), axis=0)
    shoulders = ramp(y - 0.42 * np.abs(x) + 0.1 * x**2, 0.38, 0.4)
    weave = 1 + 0.12 * blur(np.random.default_rng(0).normal(size=x.shape), 0.8)
    dressed = _over((shade * weave * (1.15 - 0.5 * np.abs(x)))[..., None] * JUMPER_RGB, backdrop, shoulders)
    neck = ramp(np.abs(x), NECK_HALF_WIDTH + 0.01, NECK_HALF_WIDTH - 0.01) * ramp(y + 2.4 * x**2, 0.66, 0.64)
    return _over((shade * (1 - 2.5 * x**2))[..., None] * skin_rgb, dressed, neck * (y > 0))


def _over(front: np.ndarray, back: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return back + times(front - back, cover)


def _warped(picture: np.ndarray, points: np.ndarray, mean: np.ndarray) -> np.ndarray:
    from scipy.spatial import Delaunay

    side = len(picture)
    border = [(x, y) for x in (-1, side / 2, side) for y in (-1, side / 2, side) if (x, y) != (side / 2,) * 2]
    target = np.vstack([mean, border])
    raster = Raster.of(target, clockwise(target, Delaunay(target).simplices), (side, side))
    return raster.warp(picture, np.vstack([points, border]))


def mean_head(
    sitters: list[CroppedHead], mean: np.ndarray, oval: np.ndarray, backdrop: np.ndarray, face_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the mean head and its cover. All weigh the same on the face; the outline is most people's."""
    layers = [_warped(np.dstack([s.rgb, np.minimum(s.skin + s.hair, 1)]), s.points, mean) for s in sitters]
    for layer in layers:
        layer[..., 3] = np.maximum(layer[..., 3], oval)
    aligned = flowed_together(  # the mesh says nothing of hair and ears
        layers, lambda layer: luminance(_over(layer[..., :3], backdrop, layer[..., 3])), 0.018 * face_px
    )
    covers = np.array([layer[..., 3] for layer in aligned]).clip(0, 1)
    weights = np.maximum(covers, oval) ** 3 + 1e-4
    head = np.einsum("shw,shwc->hwc", weights / weights.sum(0), np.array(aligned)[..., :3])
    return head + SHARPENING * (head - blur(head, 1.5)), ramp(blur(covers.mean(0), 0.004 * face_px), 0.45, 0.9)


def flowed_together(
    layers: list[np.ndarray], as_grey: Callable[[np.ndarray], np.ndarray], smoothing_px: float
) -> list[np.ndarray]:
    """Return the layers, each moved by optical flow onto their mean."""
    flow, places = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM), pixel_places(layers[0].shape)
    moved, aligned = np.zeros((len(layers), *places.shape), np.float32), layers
    for _ in range(FLOW_PASSES):
        greys = np.array([as_grey(layer) for layer in aligned]).clip(0, 255)
        average = greys.mean(0).astype(np.uint8)
        flows = np.array([flow.calc(average, grey.astype(np.uint8), np.zeros_like(places)) for grey in greys])
        moved += [blur(step, smoothing_px) for step in flows - flows.mean(0)]
        aligned = [look_up(a, places + step, cv2.INTER_CUBIC) for a, step in zip(layers, moved, strict=True)]
    return aligned
