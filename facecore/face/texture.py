"""A face's texture in the mean shape, with hair, hands and background taken out."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parsing import Parsing
from facecore.face.parts import BODY_PARTS, FACE_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import blur, local_mean, log_levels, luminance, ramp, times
from facecore.geometry.warp import look_up

TEXTURE_FACE_PX = 160  # about what the photos with known ages hold


@dataclass(frozen=True)
class Texture:
    rgb: np.ndarray  # where the face is hidden, the colour of the skin nearby
    visible: np.ndarray  # 0 to 1

    @classmethod
    def of(cls, photo: np.ndarray, points: np.ndarray, parsing: Parsing, atlas: Atlas) -> "Texture":
        """`points` are the landmarks with their rim. An atlas that reaches below the jaw takes in the neck."""
        places = atlas.raster.interpolate(points[:, :2])
        in_photo = cv2.inRange(places, (0, 0), (photo.shape[1] - 1, photo.shape[0] - 1)) > 0
        chance = parsing.chance(*FACE_PARTS, Part.LENS, *(BODY_PARTS if atlas.has_neck else ()))
        skin = look_up(chance, cv2.transform(places, parsing.frame.inverse().matrix))
        visible = ramp(skin, 0.4, 0.85) * (in_photo & atlas.raster.covered)
        rgb = atlas.unwrap(photo, points).astype(np.float32)
        nearby = local_mean(rgb, visible, 0.05 * atlas.face_px)
        return cls(cv2.convertScaleAbs(nearby + times(rgb - nearby, visible)), visible)

    def skin_colour(self, atlas: Atlas) -> np.ndarray:
        """Return the cheeks' and nose's median RGB."""
        return np.median(self.rgb[atlas.cheeks_and_nose > 0.5], axis=0).astype(np.float32)


def sharpness(rgb: np.ndarray, atlas: Atlas) -> float:
    """Return fine contrast over coarse contrast at the eyes, nostrils and lips, whose edges are crisp at any age."""
    levels, unit = log_levels(luminance(rgb)), atlas.face_px / TEXTURE_FACE_PX
    middle, edges = blur(levels, unit), atlas.region(*regions.EYES, regions.NOSTRILS, regions.LIPS)
    return float(
        np.sum(np.abs(levels - middle) * edges) / (np.sum(np.abs(middle - blur(levels, 3 * unit)) * edges) + 1e-6)
    )
