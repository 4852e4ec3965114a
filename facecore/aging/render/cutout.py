"""Cut a head out of its photo, and put what was behind it out of focus."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.face.face import Face
from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, as_complex
from facecore.geometry.box import Box
from facecore.geometry.filters import DARK_FLOOR, blur, grown, local_mean, luminance, ramp, resized, times
from facecore.geometry.matting import ColourMatte
from facecore.geometry.warp import pixel_places

FRONT_PARTS = (*FACE_PARTS, *GLASSES_PARTS, Part.EARS)
TOP_PARTS = (Part.HAIR, Part.HEADWEAR)
WORN_PARTS = (Part.CLOTHES, Part.COVER)
BELOW = 0.4  # face heights by which the layers go on below the head's view
MOST_COVER = 0.015  # square face heights
OUTLINE_SMOOTHING, OVAL_INSET = 0.014, 0.012  # face heights
SURE_INSET, STRAY_REACH, COLOUR_REACH = 0.02, 0.04, 0.02  # face heights
BACKDROP_FACE_PX = 32
DEFOCUS = 0.06, 0.14, 0.5  # face heights: beside the crown, lower down, and where the background is hidden
FAINT, LAST_RESORT = 0.1, 0.003  # weights: below which a wider blur stands in, and of a place that may show a person
SKIN_LIKENESS = 0.35, 0.2  # the spread of a colour's log-ratios to the skin's
NEIGHBOUR_REACH = 0.7, 1.0  # of their own face heights
NOISE_PER_MEDIAN = 2.6  # the spread of white noise that, as grain, is like what a blur takes from the cheeks


@dataclass(frozen=True)
class Cutout:
    """What does not depend on the age. The layers lie over the head's view, and go on below it."""

    outlines: np.ndarray  # the face with its ears; the whole head; and how far the photo shows the head's own colour
    regions: np.ndarray  # coarser: bare skin, hair, and the child's neck
    backdrop: np.ndarray  # coarse, over the portrait's box
    noise: float  # grey levels

    @classmethod
    def of(cls, face: Face, head: Head, box: Box) -> "Cutout":
        return cls(*_layers(head), _backdrop(face, head, box), _noise(head))


def is_clear(head: Head) -> bool:
    """Whether the head can be cut out: a hand over the face would be left without its arm."""
    grid, cover = head.field[0], head.on_field(Part.COVER)
    oval = regions.region_mask(grid.inward(head.points), [regions.OVAL], cover.shape)
    face_px = head.face_px / grid.scale
    return bool(np.sum(cover * grown(oval, -0.04 * face_px) > 0.3) < MOST_COVER * face_px**2)


def _chances(head: Head, *groups: tuple[Part, ...]) -> list[np.ndarray]:
    """Return each group's chance on the head's coarse grid, with empty rows below it."""
    rows = round(BELOW * head.face_px / head.field[0].scale)
    return [np.pad(head.on_field(*parts), ((0, rows), (0, 0))) for parts in groups]


def _layers(head: Head) -> tuple[np.ndarray, np.ndarray]:
    grid, rows = head.field[0], len(head.field[1].covered)
    face_px = head.face_px / grid.scale
    front, top, skin, neck, worn = _chances(head, FRONT_PARTS, TOP_PARTS, (Part.SKIN,), (Part.NECK,), WORN_PARTS)
    oval = regions.region_mask(grid.inward(head.points), [regions.OVAL], front.shape)
    # The mesh gives the jaw its line where a collar, a finger or the photo's edge hides it.
    face = blur(np.maximum(front, grown(oval, -OVAL_INSET * face_px)), OUTLINE_SMOOTHING * face_px)
    own = np.minimum(front + top + neck * oval, 1)
    own[rows:] = own[rows - 1] * (1 - oval[rows:])
    # Hair that the photo cuts goes on as its own reflection.
    mirrored = np.pad(top[:rows], ((0, len(top) - rows), (0, 0)), "symmetric")
    top[rows:] = np.minimum(mirrored[rows:], blur(top[rows - 1 : rows], 0.02 * face_px))
    added = round(len(top) * len(head.rgb) / rows) - len(head.rgb)
    rgb = cv2.copyMakeBorder(head.rgb, 0, added, 0, 0, cv2.BORDER_REFLECT)

    whole = _with_hair(
        rgb, np.maximum(front, face), top, 2 * neck + worn, head.places_on(grid, top.shape).imag, face_px
    )
    face, own = resized(face, rgb.shape), resized(blur(own, 0.008 * face_px), rgb.shape)
    outline, trust = ramp(face, 0.42, 0.72), np.maximum(ramp(own, 0.5, 0.95), ramp(face, 0.3, 0.05))
    coarse = [grown(ramp(skin, 0.6, 0.9), -SURE_INSET * face_px), ramp(top, 0.5, 0.9), ramp(neck, 0.6, 0.9)]
    return cv2.merge([outline, np.maximum(outline, whole), trust]), cv2.merge(coarse)


def _with_hair(
    rgb: np.ndarray, face: np.ndarray, hair: np.ndarray, body: np.ndarray, down: np.ndarray, face_px: float
) -> np.ndarray:
    """Return the whole head's matte at the picture's size, from coarse chances."""
    whole = np.minimum(hair + face, 1)
    sure = grown(ramp(whole, 0.7, 0.95), -SURE_INSET * face_px)
    near = blur(grown(ramp(hair, 0.3, 0.7), STRAY_REACH * face_px), 0.3 * STRAY_REACH * face_px)
    clear = 1 - np.maximum(near, ramp(whole, 0.02, 0.2))
    matte = ColourMatte.of(resized(rgb, whole.shape), ramp(whole, 0.3, 0.8), sure, clear, COLOUR_REACH * face_px)
    whole, hair = (blur(chance, OUTLINE_SMOOTHING * face_px) for chance in (whole, hair))
    # Where the backdrop is only the photo out of focus, no cut is needed, and none is made through doubtful hair.
    loose = ramp(whole, 0.05, 0.6) * near * ramp(blur(body, 0.03 * face_px), 0.3, 0.02) * ramp(down, 0.3, -0.1)
    inner, stray = np.maximum(loose, ramp(whole, 0.6, 0.92)), near * ramp(hair - body, -0.4, 0.05)
    return np.maximum(resized(inner, rgb.shape), matte.alpha(rgb) * resized(stray, rgb.shape))


def _backdrop(face: Face, head: Head, box: Box) -> np.ndarray:
    """Return the background, blurred more where less of it shows."""
    shape_hw, grid = box.grid(face.frame.scale / BACKDROP_FACE_PX)
    photo = face.photo[box.slices]
    rows = min(max(1, round(len(photo) / grid.scale)), shape_hw[0])
    rgb = np.pad(resized(photo, (rows, shape_hw[1])), ((0, shape_hw[0] - rows), (0, 0), (0, 0))).astype(np.float32)
    down, face_px = head.places_on(head.view.inverse() @ grid, shape_hw).imag, face.frame.scale / grid.scale
    weight = _scenery(face, head, grid, rgb, down)
    weight[rows:] = 0
    backdrop = local_mean(rgb, weight + 1e-7, DEFOCUS[2] * face_px)
    for reach, share in (DEFOCUS[1], 1), (DEFOCUS[0], ramp(down, 0.1, -0.5)):
        total, mass = (blur(plane, reach * face_px) for plane in (times(rgb, weight), weight))
        backdrop += times(total - times(backdrop, mass), share * (1 + FAINT) / (mass + FAINT))
    return backdrop


def _scenery(face: Face, head: Head, grid: Frame, rgb: np.ndarray, down: np.ndarray) -> np.ndarray:
    """Return how far each place shows no person. The parser marks no arms, so they are told by colour."""
    own, body = (
        head.parsing.seen_through(head.view.inverse() @ grid, rgb.shape, *parts)
        for parts in ((*FRONT_PARTS, *TOP_PARTS), (Part.NECK, *WORN_PARTS))
    )
    hues = np.log(rgb + DARK_FLOOR) - np.log(head.skin_rgb + DARK_FLOOR)
    limbs = ramp(down, -0.5, -0.1) * ramp(np.ptp(hues, axis=2) + 0.15 * np.abs(hues.mean(2)), *SKIN_LIKENESS)
    weight = grown(ramp(own, 0.9, 0.3) * ramp(body, 0.3, 0.05), -1)
    weight *= LAST_RESORT + ramp(down, 0.55, 0.1) * grown(1 - limbs, -2)
    for other in face.neighbours:
        apart = np.abs(as_complex((other.inverse() @ grid).outward(pixel_places(rgb.shape))))
        weight *= LAST_RESORT + ramp(apart, *NEIGHBOUR_REACH)
    return weight


def _noise(head: Head) -> float:
    cheeks = regions.region_mask(head.points, regions.CHEEKS, head.rgb.shape) > 0.5
    levels = luminance(head.rgb)
    return NOISE_PER_MEDIAN * float(np.median(np.abs(levels - blur(levels, 1.3))[cheeks])) if cheeks.any() else 0.0
