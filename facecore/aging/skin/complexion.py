"""A face's skin as the renderer sees it: its light and colour, and apart from those, where its creases run.

Pictures here are in the mean shape, with the neck.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facecore.aging.zones import lined_zone
from facecore.appearance.model import frontal_shape
from facecore.face.parsing import Parsing
from facecore.face.parts import Part
from facecore.face.texture import sharpness
from facecore.geometry import regions
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import blur, local_mean, log_levels, luminance, ramp, resized, times
from facecore.geometry.warp import look_up

COMPLEXION_FACE_PX = 160
TONE_STEP_PX, TONE_BLUR = 4, 0.04  # face heights; what is smoother than this is the light, and the skin's own colour
TONE_FACE = np.s_[12:52, 6:34]  # from the forehead to the chin
VALLEY_SCALES_PX = 0.8, 2.4  # lines, and folds
SMILING = [0, 1, 4]  # of the expression's measures
FILL_BLUR = 0.015  # face heights
BARE_PARTS, FEATURE_PARTS = (Part.SKIN, Part.NECK, Part.LENS), (Part.BROWS, Part.LIPS, Part.EYES)


@dataclass(frozen=True, eq=False)
class Complexion:
    rgb: np.ndarray
    bare: np.ndarray  # how surely each pixel is bare skin
    seen: np.ndarray  # or that, brow, lip or eye
    expression: np.ndarray  # with the pose
    atlas: Atlas

    @classmethod
    def of(cls, photo: np.ndarray, points: np.ndarray, parsing: Parsing, atlas: Atlas) -> "Complexion":
        """`points` are the landmarks with their rim."""
        places = atlas.raster.interpolate(points[:, :2])
        in_photo = atlas.raster.covered & (cv2.inRange(places, (0, 0), (photo.shape[1] - 1, len(photo) - 1)) > 0)
        chances = cv2.merge([parsing.chance(*BARE_PARTS), parsing.chance(*FEATURE_PARTS)])
        bare, features = cv2.split(look_up(chances, cv2.transform(places, parsing.frame.inverse().matrix)))
        seen, bare = ramp(bare + features, 0.5, 0.9) * in_photo, ramp(bare, 0.5, 0.9) * in_photo
        return cls(atlas.unwrap(photo, points), bare, seen, _expression(points, atlas), atlas)

    @property
    def smile(self) -> float:
        return float(self.expression[SMILING].mean())

    @cached_property
    def levels(self) -> np.ndarray:
        return log_levels(self.rgb)

    @cached_property
    def sharpness(self) -> float:
        return sharpness(self.rgb, self.atlas)

    @cached_property
    def detail(self) -> np.ndarray:
        """Log RGB, less the tone."""
        return self.levels - resized(self.tone, self.rgb.shape)

    @cached_property
    def uncovered(self) -> np.ndarray:
        """Log RGB, with the tone in place of hair, teeth and things."""
        return self.levels - times(self.detail, 1 - self.seen)

    @cached_property
    def lined(self) -> np.ndarray:
        """Where creases can be seen."""
        return self.bare * lined_zone(self.atlas)

    @cached_property
    def tone(self) -> np.ndarray:
        """Coarse log RGB, with all but the skin taken out."""
        coarse_hw = len(self.rgb) // TONE_STEP_PX, self.rgb.shape[1] // TONE_STEP_PX
        total, weight = (resized(plane, coarse_hw) for plane in (times(self.levels, self.lined), self.lined))
        reach_px = TONE_BLUR * self.atlas.face_px / TONE_STEP_PX
        return local_mean(times(total, 1 / (weight + 1e-6)), weight + 1e-9, reach_px)

    @cached_property
    def light_measures(self) -> np.ndarray:
        """Coarse planes that bear on how dark a crease looks: nearness to white, shade, and the light's hardness."""
        levels = luminance(self.tone)
        face = levels[TONE_FACE]
        hardness = np.full_like(levels, np.log(face.std() + 0.02))
        return np.array([(np.exp(levels) / 255) ** 3, np.clip(levels - face.mean(), -0.5, 0.5), hardness])

    @cached_property
    def brightness(self) -> np.ndarray:
        """Log brightness, in which the skin nearby stands in for features and hair, so that they make no edges."""
        levels = luminance(self.levels)
        nearby = local_mean(levels, self.lined**2 + 1e-9, FILL_BLUR * self.atlas.face_px)
        return nearby + (levels - nearby) * self.lined

    @cached_property
    def valleys(self) -> np.ndarray:
        return valleys(self.brightness) * self.lined


def valleys(levels: np.ndarray) -> np.ndarray:
    """Return how deep a long, dark valley each pixel lies in, at each scale (after Frangi et al. 1998).

    Spots and highlights do not count, so a map of valleys holds little of its photo's light or its sitter's marks.
    """
    planes = []
    for scale in VALLEY_SCALES_PX:
        smooth = blur(levels, scale)
        xx, yy, xy = (cv2.Sobel(smooth, -1, *order, scale=scale**2 / 4) for order in ((2, 0), (0, 2), (1, 1)))
        mean, spread = (xx + yy) / 2, np.sqrt(np.square(xx - yy) / 4 + xy * xy)  # OpenCV's varies from run to run
        planes.append(np.maximum(mean + spread - np.abs(mean - spread), 0))
    return np.array(planes)


def _expression(points: np.ndarray, atlas: Atlas) -> np.ndarray:
    """Return the smile, the mouth's opening, yaw, pitch and the mouth's width, each of about unit spread."""
    shape, (smile, opening, _, yaw, _, pitch) = frontal_shape(points[: regions.POINT_COUNT], atlas.mesh)
    width = np.ptp(shape[regions.MOUTH_CORNERS, 0]) / np.ptp(atlas.mesh.mean_shape[regions.MOUTH_CORNERS, 0])
    return np.array([2 * smile, 2 * opening, 2 * yaw, 3 * pitch, 8 * (width - 1)], np.float32)
