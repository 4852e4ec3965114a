"""Where a head's face skin, neck and hair are."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.windows import MASK_WINDOW
from facecore.geometry.align import Frame, Window, resample
from facecore.geometry.filters import blur, luminance, ramp, resized, times

OUTPUT_WINDOW = Window(MASK_WINDOW.side, MASK_WINDOW.side_px // 2, MASK_WINDOW.drop)
REFINE_RADIUS = 0.02  # face heights: the network's own resolution
REFINE_FLOOR = 36.0  # variance, in grey levels, below which a change of brightness is no edge
FADE_PX = 8  # of the network's output; long hair that leaves the window must not end in a line


@dataclass(frozen=True)
class Masks:
    """Weights from 0 to 1. Face skin includes the eyes, brows, lips and beard; body skin is the neck and ears."""

    face_skin: np.ndarray
    body_skin: np.ndarray
    hair: np.ndarray


@dataclass(frozen=True)
class CoarseMasks:
    """The network's answer, with the frame that takes its pixels to the photo's."""

    chances: np.ndarray
    frame: Frame

    @classmethod
    def of(cls, photo: np.ndarray, face: Frame, bundle: Bundle) -> "CoarseMasks":
        crop = MASK_WINDOW.crop(photo, face)
        chances = cv2.merge(list(np.exp(bundle.run("masks", crop.transpose(2, 0, 1)[None])[0][0, 1:])))
        steps = np.arange(len(chances), dtype=np.float32)
        inland = ramp(np.minimum(steps, steps[::-1]), 0, FADE_PX)
        return cls(times(chances, np.outer(inland, inland)), face @ OUTPUT_WINDOW.frame)

    def seen_through(self, view: Frame, size_wh: tuple[int, int]) -> np.ndarray:
        """Return the three chances over a view, whose frame takes its pixels to the photo's."""
        return resample(self.chances, self.frame.inverse() @ view, size_wh, cv2.BORDER_CONSTANT)

    def refined(self, rgb: np.ndarray, view: Frame, face_px: float) -> Masks:
        """Return the masks of a view of the photo, pulled to its edges by a guided filter (He et al. 2010)."""
        shrink = max(1, round(face_px / 110))
        small_hw = max(1, rgb.shape[0] // shrink), max(1, rgb.shape[1] // shrink)
        step = rgb.shape[0] / small_hw[0]
        coarse = self.seen_through(view @ Frame((step - 1) * (0.5 + 0.5j), step), small_hw[::-1])
        guide = luminance(rgb).astype(np.float32)
        small, radius = resized(guide, small_hw), max(REFINE_RADIUS * face_px / step, 0.8)
        mean = blur(small, radius)
        variance = blur(small * small, radius) - mean * mean
        planes = []
        for chance in cv2.split(coarse):
            mean_chance = blur(chance, radius)
            slope = (blur(small * chance, radius) - mean * mean_chance) / (variance + REFINE_FLOOR)
            fitted = resized(slope, guide.shape) * guide + resized(mean_chance - slope * mean, guide.shape)
            planes.append(np.clip(fitted * 1.25 - 0.125, 0, 1))
        return Masks(*planes)
