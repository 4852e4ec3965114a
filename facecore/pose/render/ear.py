"""The mean ear. A photo from the front shows an ear edge on, and stretching that strip makes no ear."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.align import Frame, Window
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, ramp
from facecore.geometry.mesh import Mesh
from facecore.pose.render.paint import mixed
from facecore.pose.render.portrait import Portrait

ROOT = [234, 93]  # the mesh's points in front of the left ear
EAR_WINDOW = Window(0.64, 128)  # about the root, in a photo turned 45° to the right
EAR_Y, LOBE_Y, THROAT_Y = (-0.18, 0.12), (0.0, 0.2), (0.35, 0.7)  # face heights below the root
LEAST_SKIN, MOST_HAIR = 0.25, 0.35  # shares of the strip beside the mesh
WIDTHS = {0.0: 0.4, 0.38: 0.65, 0.71: 0.95, 1.0: 1.05}  # by the sine of the yaw
GREY_TO_COLOUR = (0.03, 0.2)  # the cheek's saturation; in a grey photo an ear is not red
SIZE = 0.93  # the ears that align best, and so make the mean, are large ones
RAISED = 0.02  # face heights; a frontal mesh puts the root lower than a turned one does
OWN_EAR_FROM = 0.48  # sine of the photo's yaw from which it shows its own ear well enough


@dataclass(frozen=True)
class MeanEar:
    ratios: np.ndarray  # RGB over the cheek's
    alpha: np.ndarray


def cheek_colour(portrait: Portrait, side: int) -> np.ndarray:
    weight = portrait.region(regions.CHEEKS[side]) * (portrait.masks.face_skin + 1e-3) + 1e-9
    return np.average(portrait.small, axis=(0, 1), weights=weight)


def is_bare(portrait: Portrait, side: int) -> bool:
    """Say whether the left (0) or right (1) ear shows, or lies so flat that only the face hides it."""
    x, y = portrait.places
    height = y - portrait.photographed[ROOT, 1].mean()
    beside = (grown(portrait.face_area, 6) - portrait.face_area) * ((x > 0) == side)

    def share(mask: np.ndarray, heights: tuple[float, float]) -> float:
        return float(np.average(mask, weights=beside * (height > heights[0]) * (height < heights[1]) + 1e-9))

    # A bare throat tells a flat ear from one under a scarf.
    flat = share(portrait.masks.hair, LOBE_Y) < MOST_HAIR and share(portrait.skin, THROAT_Y) > LEAST_SKIN
    return flat or share(portrait.skin, EAR_Y) > LEAST_SKIN


@dataclass(frozen=True)
class Ear:
    """The mean ear in one person's colour, as a left ear."""

    rgb: np.ndarray
    alpha: np.ndarray
    root: np.ndarray  # the mesh's points that it hangs from

    @classmethod
    def of(cls, portrait: Portrait, side: int, mean: MeanEar, mesh: Mesh) -> "Ear | None":
        """Return None where hair hides the ear, or the photo shows it well."""
        if abs(portrait.sideways) > OWN_EAR_FROM:
            return None
        nearer = side if abs(portrait.sideways) < 0.1 else int(portrait.sideways < 0)
        if not is_bare(portrait, nearer):
            return None
        colour, shading = cheek_colour(portrait, side), mean.ratios.mean(2, keepdims=True)
        flush = ramp(np.ptp(colour) / (colour.max() + 1), *GREY_TO_COLOUR)
        rgb = cv2.convertScaleAbs((shading + flush * (mean.ratios - shading)) * colour)
        return cls(rgb, mean.alpha, mesh.mirror[ROOT] if side else np.array(ROOT))

    def draw(self, picture: np.ndarray, points: np.ndarray, face_px: float, sideways: float, share: float) -> None:
        """Paint the ear on the picture, given the turned mesh in its pixels."""
        width = np.sign(sideways) * np.interp(abs(sideways), list(WIDTHS), list(WIDTHS.values()))
        matrix = (Frame(0, SIZE * face_px) @ EAR_WINDOW.frame).matrix * [[width], [1]]
        matrix[:, 2] += points[self.root, :2].mean(0) - [0, RAISED * face_px]
        box = Box.around(np.array([[0, 0, 1], [*self.alpha.shape, 1]]) @ matrix.T, 0.02 * face_px, picture.shape)
        matrix[:, 2] -= box.left, box.top
        under = picture[box.slices]
        rgb = self.rgb if face_px > 150 else blur(self.rgb, 70 / face_px)
        rgb, alpha = (cv2.warpAffine(layer, matrix, under.shape[1::-1]) for layer in (rgb, self.alpha * share))
        under[:] = mixed(under, rgb, alpha)
