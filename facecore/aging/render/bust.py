"""Stand a grown child's head on an adult's neck and shoulders, in the photo's own light."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.head import Head
from facecore.aging.predict.futures import build_of
from facecore.aging.render.change import Canvas, Excerpt, rendered_view, toned, warped
from facecore.aging.render.repaint import Painter
from facecore.face.masks import fitted_mask
from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, resample
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, local_mean, luminance, ramp, resized, spread, times, weighted_mean

BODY_FACE_PX, BODY_HW = 200, (220, 400)
BODY = Frame(complex(-1, 0), 1 / BODY_FACE_PX)  # from the body's pixels to face heights
NECK_AXIS = np.array([0, 0.42, 0.3])  # where the head turns on the neck, in the mean shape
NECK_JOINT_Y = 0.48  # the same place on the body, whose sitters hold their heads higher than most
ROLL_SHARE = 0.4  # of the head's tilt, by which the shoulders follow
WIDTHS = {"female": 0.88, "male": 1.0}  # beside the composite, which is of men
NECK_RELIEFS = {"female": 0.6, "male": 1.0}
WIDTH_PER_BUILD = 0.12
TOP_RGB = np.array([0.2, 0.25, 0.33], np.float32)  # of white
BACKDROP_BLUR, COARSE_FACE_PX = 0.13, 48  # face heights; pixels
CHIN_SHADOW, SHADOW_DROP = 0.3, 0.05  # share of the neck's brightness; face heights
FRONT_PARTS = (*FACE_PARTS, *GLASSES_PARTS, Part.EARS)
LIT_SKIN = (*regions.CHEEKS, regions.CHIN_PAD)  # gives the neck its colour and its light
NOISE_PER_MEDIAN = 1.6  # a normal spread from the median size of what a blur removes


@dataclass(frozen=True)
class Body:
    """The mean neck and shoulders of several people, below the face's centre."""

    shade: np.ndarray  # brightness beside the cheeks' for skin, and beside the cloth's usual for the top
    skin: np.ndarray
    cover: np.ndarray

    def placed(self, head: Placement, width: float, shape_hw: tuple[int, int]) -> np.ndarray:
        """Return the three planes under a head, in that head's picture."""
        neck = complex(*head.frame.outward(NECK_AXIS @ head.rotation.T)[:2])
        axis = head.frame.scale * np.exp(1j * ROLL_SHARE * np.angle(head.frame.axis))
        matrix = Frame(neck - 1j * NECK_JOINT_Y * axis, axis).matrix * (width, 1, 1) @ np.r_[BODY.matrix, [[0, 0, 1]]]
        planes = cv2.merge([self.shade, self.skin, self.cover])
        return cv2.warpAffine(planes, matrix, shape_hw[::-1], borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Bust:
    """What takes the place of all but the head. Planes lie over a box of the photo, which may go on below it."""

    frame: Frame  # from the planes' pixels to the photo's
    behind: np.ndarray
    head_share: np.ndarray
    noise: float  # grey levels

    @classmethod
    def of(cls, painter: Painter, canvas: Canvas, flow: np.ndarray, landmarks: np.ndarray, box: Box) -> "Bust":
        """`landmarks` are the grown face's, in the photo."""
        head, options, sex = painter.head, painter.options, painter.face.sex
        shape_hw, grid = box.grid(head.view.scale)
        onto_view, points, face_px = head.view.inverse() @ grid, grid.inward(landmarks), head.face_px
        rgb = resample(rendered_view(head, canvas, flow), onto_view, shape_hw[::-1]).astype(np.float32)
        layers = painter.picture.layers.get(None, lambda: _layers(head))
        layers = warped(Excerpt(head.box, layers, layers), head, layers, flow).clip(0, 1)
        face, hair, ground = cv2.split(resample(layers, onto_view, shape_hw[::-1], cv2.BORDER_CONSTANT))
        oval, cheeks = (regions.region_mask(points, outlines, shape_hw) for outlines in ([regions.OVAL], LIT_SKIN))
        to_edge = (len(head.rgb) - onto_view.origin.imag - np.arange(shape_hw[0], dtype=np.float32)[:, None]) / face_px
        face = np.maximum(face, blur(grown(oval, -0.015 * face_px), 0.004 * face_px)) * ramp(to_edge, 0, 0.02)

        width = WIDTHS[sex] + WIDTH_PER_BUILD * (options.weight + build_of(options.future))
        body = painter.bundle.model("body", Body).placed(Placement.of(points, head.mesh.mean_shape), width, shape_hw)
        shade, skin, cover = cv2.split(blur(body, 0.3 + (1.3 - head.fineness) * 0.003 * face_px))
        backdrop, tone = _colour_fields(rgb, hair, ground, cheeks, face_px)
        lit = (luminance(tone) + 1) / (weighted_mean(luminance(tone), cheeks + 1e-9) + 1)
        top = spread(shade * lit) * (TOP_RGB * head.light.white)
        neck = times(tone, shade + (blur(shade, 0.05 * face_px) - shade) * (1 - NECK_RELIEFS[sex]))
        under_chin = blur(np.roll(face, round(SHADOW_DROP * face_px), 0), 0.04 * face_px)
        behind = backdrop + times(times(top + times(neck - top, skin), 1 - CHIN_SHADOW * under_chin) - backdrop, cover)
        # Hair falls behind the neck and shoulders, and runs out where the photo does.
        head_share = np.minimum(face + hair * (1 - cover) * ramp(to_edge, 0, 0.08), 1)
        return cls(grid, behind if head.toning is None else toned(head, behind), head_share, _noise(head))

    def under(self, excerpt: Excerpt, aged: np.ndarray) -> np.ndarray:
        view, size_wh = self.frame.inverse() @ excerpt.frame, aged.shape[1::-1]
        behind, share = (resample(plane, view, size_wh) for plane in (self.behind, self.head_share))
        grain = np.random.default_rng(0).standard_normal(share.shape, np.float32)
        behind += spread(blur(grain, 0.5) * (self.noise / max(view.scale, 1)))
        return cv2.convertScaleAbs(np.maximum(behind + times(aged - behind, share), 0))


def _layers(head: Head) -> np.ndarray:
    """Return, over the view, the face with its ears, the hair with any hat, and the background."""
    face, hat = (
        fitted_mask(head.parsing, head.levels, head.face_px, *parts) for parts in (FRONT_PARTS, [Part.HEADWEAR])
    )
    matte, solid = (
        HairMatte.of_scalp(head),
        head.parsing.seen_through(Frame(0, 1), face.shape, *FRONT_PARTS, Part.HAIR, Part.HEADWEAR),
    )
    hair = np.maximum(hat, ramp(grown(solid, -0.015 * head.face_px), 0.6, 0.95) * (1 - face))
    hair[matte.box.slices] = np.maximum(hair[matte.box.slices], matte.alpha)
    ground = ramp(head.parsing.seen_through(Frame(0, 1), face.shape, *list(Part)[1:]), 0.2, 0.02)
    return cv2.merge([face, hair, ground])


def _colour_fields(
    rgb: np.ndarray, hair: np.ndarray, ground: np.ndarray, cheeks: np.ndarray, face_px: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the background out of focus, with hair where it hung behind the child's neck, and the skin's tone."""
    small_hw = Box.whole(rgb.shape).zoomed_hw(min(COARSE_FACE_PX / face_px, 1))
    small, hair, ground, cheeks = (resized(plane, small_hw).clip(0) for plane in (rgb, hair, ground, cheeks))
    unit = face_px * small_hw[0] / len(rgb)
    backdrop = local_mean(small, grown(ground, -0.03 * unit) + 1e-7, BACKDROP_BLUR * unit)
    known = np.minimum(hair + ground, 1)
    nape = ramp(local_mean(hair / (known + 1e-6), known + 1e-7, 0.04 * unit), 0.55, 0.9)
    backdrop += times(0.7 * local_mean(small, hair**4 + 1e-7, 0.1 * unit) - backdrop, nape)
    return resized(backdrop, rgb.shape), resized(local_mean(small, cheeks + 1e-7, 0.12 * unit), rgb.shape)


def _noise(head: Head) -> float:
    cheeks = regions.region_mask(head.points, regions.CHEEKS, head.rgb.shape) > 0.5
    levels = luminance(head.rgb)
    return NOISE_PER_MEDIAN * float(np.median(np.abs(levels - blur(levels, 1.0))[cheeks])) if cheeks.any() else 0.0
