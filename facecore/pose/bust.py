"""A head ready to be drawn from any side."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.geometry.filters import ramp
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster, look_up
from facecore.pose.backdrop import Backdrop
from facecore.pose.paint import mixed
from facecore.pose.portrait import Portrait
from facecore.pose.shell import Layout, Shell, layout_of
from facecore.pose.skin import Skin

TEXTURE_PER_PICTURE_PX = 1.25
BARED_BY = 0.1  # radians of turn over which the photo behind the shell gives way to the backdrop
OPENED_BETWEEN = (0.08, 0.5)  # radians of yaw over which the side that comes into view is repainted


@dataclass(frozen=True)
class Bust:
    """All that does not depend on the angles. It is worked out once per face and size."""

    portrait: Portrait
    shell: Shell
    layout: Layout
    skin: Skin
    backdrop: Backdrop

    @classmethod
    def of(cls, portrait: Portrait, bundle: Bundle) -> "Bust":
        mesh = bundle.model("mesh", Mesh)
        shell, layout = (
            Shell.of(portrait, mesh),
            layout_of(mesh, 2 * round(TEXTURE_PER_PICTURE_PX * len(portrait.rgb) / 2)),
        )
        return cls(portrait, shell, layout, Skin.of(portrait, shell, mesh, layout), Backdrop.of(portrait))

    def draw(self, yaw: float, pitch: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the picture, and the shell's points in its pixels."""
        rotation = self.portrait.rotation(yaw, pitch)
        points = self.portrait.frame.inward(self.shell.turned(rotation))
        moved = np.linalg.norm(rotation[:, 2] - self.portrait.placement.rotation[:, 2])
        picture = self.backdrop.seen(rotation, float(ramp(float(moved), 0, BARED_BY)))
        low = np.clip(points[:, :2].min(0) - 2, 0, len(picture) - 1).astype(int)
        high = np.clip(points[:, :2].max(0) + 3, low + 1, len(picture)).astype(int)
        raster = Raster.of(points - [*low, 0], self.layout.triangles, tuple(high - low))
        rgba = look_up(self._texture(float(rotation[2, 0])), raster.interpolate(self.layout.points))
        covered = raster.covered.astype(np.float32)
        alpha = rgba[..., 3] * np.float32(1 / 255) * (cv2.blur(covered, (3, 3)) * 1.8 - 0.8).clip(0, 1) * covered
        box = np.s_[low[1] : high[1], low[0] : high[0]]
        picture[box] = mixed(picture[box], cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), alpha)
        return picture, points

    def _texture(self, sideways: float) -> np.ndarray:
        """Return the flat texture, opened on the side that faces the camera more than it did in the photo."""
        then = self.portrait.sideways
        share = float(ramp(abs(sideways) - max(0, then * np.sign(sideways)), *OPENED_BETWEEN))
        texture, middle = self.skin.photographed.copy(), len(self.skin.opened) // 2
        half = np.s_[:, :middle] if sideways > 0 else np.s_[:, middle:]
        texture[half] = cv2.addWeighted(self.skin.opened[half], share, texture[half], 1 - share, 0)
        return texture
