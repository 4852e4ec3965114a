"""Pull a coarse mask to a picture's own edges."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry.filters import blur, channel_sum, local_mean, ramp, resized, times

EDGE_FLOOR = 36.0  # variance, in grey levels, below which a change of brightness is no edge
CONTRAST = (15.0, 50.0)  # grey levels between a thing and what is behind it, over which colour comes to be trusted
STEEPNESS, SLACK = 1.3, 0.2  # colours near either end count as that end, as neither is one flat colour
FAINTEST_SAMPLE = 1e-9


def guided(coarse: np.ndarray, guide: np.ndarray, radius_px: float) -> np.ndarray:
    """Return a mask at the size of a grey guide, by a guided filter (He et al. 2010). The radius is the mask's."""
    small = resized(guide, coarse.shape)
    mean, mean_chance = blur(small, radius_px), blur(coarse, radius_px)
    variance = blur(small * small, radius_px) - mean * mean
    slope = (blur(small * coarse, radius_px) - mean * mean_chance) / (variance + EDGE_FLOOR)
    fitted = resized(slope, guide.shape) * guide + resized(mean_chance - slope * mean, guide.shape)
    return np.clip(fitted * 1.25 - 0.125, 0, 1)


@dataclass(frozen=True)
class ColourMatte:
    """Near a mask's edge, a pixel's place between the colours on either side says how much of it is in front.

    That share is linear in the pixel's colour, so its coefficients are worked out coarsely and fit any resolution.
    """

    front: np.ndarray
    behind: np.ndarray
    slope: np.ndarray
    offset: np.ndarray

    @classmethod
    def of(
        cls,
        rgb: np.ndarray,
        prior: np.ndarray,
        sure: np.ndarray,
        clear: np.ndarray,
        reach_px: float,
        slack: np.ndarray | float = SLACK,
    ) -> "ColourMatte":
        """Colours are taken from where the mask is `sure` and where it is `clear`. Alike, they leave the `prior`."""
        front, behind = (local_mean(rgb, weight + FAINTEST_SAMPLE, reach_px) for weight in (sure, clear))
        gap = front - behind
        squared = channel_sum(gap * gap)
        trust = ramp(np.sqrt(squared), *CONTRAST) * blur((1 - sure) * (1 - clear), 0.5)
        slope = times(gap, STEEPNESS * trust / (squared + 1))
        return cls(front, behind, slope, (1 - trust) * prior - channel_sum(slope * behind) - slack * trust)

    def alpha(self, rgb: np.ndarray) -> np.ndarray:
        """Return the share of each pixel that is in front, for the same picture at any size."""
        weighted = cv2.multiply(rgb, resized(self.slope, rgb.shape), dtype=cv2.CV_32F)
        return np.clip(channel_sum(weighted) + resized(self.offset, rgb.shape), 0, 1)
