"""Give a grown child an adult's upper teeth, and an adult made a child its milk teeth."""

from dataclasses import dataclass

import numpy as np

from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.appearance.model import frontal_shape
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, local_mean, luminance, ramp, times
from facecore.geometry.warp import look_up

# A row's picture: across from the middle of the mouth, and down from the upper lip's edge, in face heights.
ROW_FACE_PX, ROW_HW = 480, (48, 192)
ROW = Frame(complex(-ROW_HW[1] / 2 + 0.5, -4) / ROW_FACE_PX, 1 / ROW_FACE_PX)
UPPER_LIP = np.array(regions.MOUTH)[np.r_[0, 19:9:-1]]  # its inner edge, from left to right
SHOWN_AREA = 0.0006, 0.002  # square face heights of teeth, over which they come to be replaced
TOOTHLESS_SMILE = 0.3, 0.7
FLESH_REDNESS, TOOTH_REDNESS = (-0.2, -0.08), (0.16, 0.06)  # log red over green, beyond the skin's
LIT_FLESH = 0.3, 0.6  # of the skin's red
MOUTH_RIM = 0.012  # face heights inside the mesh's lips, where the lips themselves may be
MOST_FLESH, LEAST_TONGUE = 0.47, 0.0012  # share of the opening; square face heights
DIMMEST_ENAMEL = 0.12  # how far below `ENAMEL_PER_SKIN` teeth that show may be
ENAMEL_GAIN = 1.08  # the parser takes some of the shade between teeth for teeth
ENAMEL_PER_SKIN = np.array([0.92, 1.08, 1.15], np.float32)  # where no tooth shows


@dataclass(frozen=True)
class Teeth:
    """Means of many smiles: RGB beside the enamel's brightest, and how much of each pixel is gum or upper tooth."""

    adult: np.ndarray
    milk: np.ndarray


@dataclass(frozen=True)
class NewTeeth:
    box: Box  # of the head's view
    rgb: np.ndarray
    alpha: np.ndarray

    @classmethod
    def of(cls, head: Head, row: np.ndarray) -> "NewTeeth":
        box = Box.around(head.points[regions.MOUTH], 0.02 * head.face_px, head.rgb.shape)
        view, own = Frame(box.corner, 1), head.rgb[box.slices]
        teeth, gap = (head.parsing.seen_through(view, own.shape, part) for part in (Part.TEETH, Part.MOUTH))
        between_lips = regions.region_mask(view.inward(head.points), [regions.MOUTH], own.shape)
        opening = ramp(teeth + gap + 0.5 * blur(between_lips, 0.003 * head.face_px + 0.3), 0.6, 1.15)
        showing = float(ramp(teeth.sum() / head.face_px**2, *SHOWN_AREA))

        places, lip = head.places_on(view, own.shape), head.frame.inward(head.points[UPPER_LIP])
        frontal, lip_x = frontal_shape(head.points[: regions.POINT_COUNT], head.mesh)[0], np.sort(lip[:, 0])
        across = np.interp(places.real, lip_x, frontal[UPPER_LIP, 0] - frontal[UPPER_LIP[5], 0])
        in_row = ROW.inward(np.dstack([across, places.imag - np.interp(places.real, lip_x, lip[:, 1])]))
        drawn = look_up(blur(row, 0.35 * ROW_FACE_PX / head.face_px), in_row.astype(np.float32))

        enamel = local_mean(own, brightest_teeth(own, teeth), 0.15 * head.face_px)
        enamel = np.maximum(showing * enamel, head.skin_rgb * ENAMEL_PER_SKIN * (1 - DIMMEST_ENAMEL * showing))
        wanted = max(showing, float(ramp(head.complexion.smile, *TOOTHLESS_SMILE)))
        wanted *= not _is_filled(head, own, teeth, between_lips)
        return cls(box, drawn[..., :3] * (ENAMEL_GAIN * enamel), drawn[..., 3] * opening * wanted)

    def apply(self, canvas: Canvas, amount: float) -> None:
        rgb = canvas.rgb[self.box.slices]
        rgb += times(np.minimum(self.rgb, 255) - rgb, amount * self.alpha)
        canvas.contrast[self.box.slices] *= 1 - amount * self.alpha


def _is_filled(head: Head, rgb: np.ndarray, teeth: np.ndarray, between_lips: np.ndarray) -> bool:
    """Whether a tongue or a finger lies between the lips: lit as the skin is, and no paler."""
    middle = ramp(blur(between_lips, MOUTH_RIM * head.face_px), 0.75, 0.95)
    beside_skin = (rgb + 1) / (head.skin_rgb + 1)
    redness = np.log(beside_skin[..., 0] / beside_skin[..., 1])
    flesh = ramp(beside_skin[..., 0], *LIT_FLESH) * ramp(redness, *FLESH_REDNESS)
    flesh *= 1 - teeth * ramp(redness, *TOOTH_REDNESS)
    return bool(np.sum(flesh * middle) > MOST_FLESH * middle.sum() + LEAST_TONGUE * head.face_px**2)


def brightest_teeth(rgb: np.ndarray, teeth: np.ndarray) -> np.ndarray:
    """Return a weight for the pixels that show the enamel's colour."""
    brightness = luminance(rgb)
    return teeth * (brightness >= np.quantile(brightness[teeth >= 0.5 * teeth.max()], 0.6)) + 1e-9
