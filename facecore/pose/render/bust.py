"""A head ready to be drawn from any side."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, ramp
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster, look_up
from facecore.pose.render.backdrop import Backdrop
from facecore.pose.render.ear import Ear, MeanEar
from facecore.pose.render.paint import mixed
from facecore.pose.render.portrait import Portrait
from facecore.pose.render.shell import Layout, Shell, layout_of
from facecore.pose.render.skin import Skin

TEXTURE_PER_PICTURE_PX = 1.25
BARED_BY = 0.1  # radians of turn over which the photo behind the shell gives way to the backdrop
OPENED_BETWEEN = (0.12, 0.38)  # sines of the yaw over which the side that comes into view is repainted


@dataclass(frozen=True)
class Bust:
    """All that does not depend on the angles. It is worked out once per face and size."""

    portrait: Portrait
    shell: Shell
    layout: Layout
    skin: Skin
    backdrop: Backdrop
    ears: list[Ear | None]  # left, right

    @classmethod
    def of(cls, portrait: Portrait, bundle: Bundle) -> "Bust":
        mesh = bundle.model("mesh", Mesh)
        shell = Shell.of(portrait, mesh)
        layout = layout_of(mesh, 2 * round(TEXTURE_PER_PICTURE_PX * len(portrait.rgb) / 2))
        ears = [Ear.of(portrait, side, bundle.model("pose.ear", MeanEar), mesh) for side in (0, 1)]
        skin = Skin.of(portrait, shell, mesh, layout, [ear is not None for ear in ears])
        return cls(portrait, shell, layout, skin, Backdrop.of(portrait), ears)

    def draw(self, yaw: float, pitch: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the picture, and the shell's points in its pixels."""
        rotation = self.portrait.rotation(yaw, pitch)
        sideways = float(rotation[2, 0])
        # Only a side that faces the camera more than it did in the photo is opened.
        opened = float(ramp(abs(sideways) - max(0, self.portrait.sideways * np.sign(sideways)), *OPENED_BETWEEN))
        points = self.portrait.frame.inward(self.shell.turned(rotation))
        moved = np.linalg.norm(rotation[:, 2] - self.portrait.placement.rotation[:, 2])
        bared = float(ramp(float(moved), 0, BARED_BY))
        picture = self.backdrop.seen(rotation, bared)
        box = Box.around(points, 2, picture.shape)
        behind = picture[box.slices]
        raster = Raster.of(points - [box.left, box.top, 0], self.layout.triangles, behind.shape[1::-1])
        rgba = look_up(self.skin.seen(sideways, bared, opened), raster.interpolate(self.layout.points))
        covered = raster.covered.astype(np.float32)
        alpha = rgba[..., 3] * np.float32(1 / 255) * (blur(covered, 1.0) * 2.2 - 1.2).clip(0, 1) * covered
        behind[:] = mixed(behind, cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), alpha)
        if opened and (ear := self.ears[sideways < 0]):
            ear.draw(picture, points, 1 / self.portrait.frame.scale, sideways, opened)
        return picture, points
