"""The shell's texture: the photo laid flat, with what it hides or squeezes taken from the other side."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, log_levels, luminance, ramp, resized
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster, look_up
from facecore.pose.backdrop import FLOOR, SKIN_GRAIN
from facecore.pose.matte import cut_out
from facecore.pose.paint import grain_of, mixed, painted
from facecore.pose.portrait import COARSE, COARSE_PX, Portrait
from facecore.pose.shell import ANCHORED, DOMED, RAYS, RINGS, Layout, Shell, by_station, layout_of, normals

HIDDEN_BEHIND = (0.08, 0.03)  # face heights behind the nearest surface
SQUEEZED = (0.55, 0.25)  # cosine between a surface and the camera
BETTER_BY = (0.12, 0.3)  # how much more squarely the other side must face the camera to be preferred
HALF_MIRRORED = (0.42, 0.56)  # sines of the photo's yaw between which all its far half is given up
MOST_RELIGHT = 0.3  # log-ratio
LIGHT_MATCH = 0.7  # share of the difference in lighting that is taken out of mirrored skin
GRAZED = (0.62, 0.35)  # cosine below which a cheek is too thin a strip in the photo to be stretched
JAW = {9: 0.0, 10: 1.0, 13: 1.0, 15: 0.0}  # the stations at which a turned face melts into the neck
EAR = {5: 0.0, 6: 1.0, 10: 1.0, 11: 0.0}  # and those at which it does so if the mean ear replaces its own
UNDER_JAW = {9: 0.0, 10: 1.0}
SIDE_SHADE = 0.94  # of the cheek's brightness, on the side of the face


@dataclass(frozen=True)
class Skin:
    """RGBA pictures in the flat layout."""

    photographed: np.ndarray
    completed: np.ndarray  # from the other side
    opened: np.ndarray  # for the side that a turn brings into view: repainted where the photo only grazed it

    @classmethod
    def of(cls, portrait: Portrait, shell: Shell, mesh: Mesh, layout: Layout, new_ears: list[bool]) -> "Skin":
        coarse = layout_of(mesh, COARSE_PX)
        seen = COARSE.frame.inward(shell.photographed)
        places = coarse.raster.interpolate(seen[:, :2])
        quality = _quality(shell, coarse, seen, places) * look_up(portrait.in_photo, places)
        rgba = layout.raster.warp(cut_out(portrait), portrait.frame.inward(shell.photographed))
        facts = cv2.merge([quality, look_up(portrait.masks.face_skin, places), look_up(portrait.masks.hair, places)])
        own = rgba
        if (mirrored := _mirror_weight(quality, portrait)).max() > 0.05:
            rgba = mixed(rgba, _twin(rgba, quality, coarse, layout), mirrored)
            facts = mixed(facts, cv2.flip(facts, 1), mirrored)
        rgb, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), rgba[..., 3] * np.float32(1 / 255)
        solid, fade, jaw, melt, under_jaw = cv2.split(coarse.raster.interpolate(_opacities(new_ears)))
        inside = grown(coarse.raster.covered.astype(np.float32), -1)
        # Below a turned jaw lies the side of the neck, which must not be carried to its front.
        fade *= 1 - portrait.one_sided * under_jaw
        alpha = np.maximum(alpha, resized(solid, rgb.shape)) * resized(fade * inside, rgb.shape)

        quality, skin, hair = cv2.split(facts)
        hair = blur(grown(hair, 2), 1.5)
        face = coarse.region(regions.OVAL)
        features = blur(grown(coarse.region(*regions.EYES, *regions.BROWS, regions.LIPS, regions.NOSE), 3), 1.0)
        plain = ramp(skin, 0.6, 0.9) * (1 - features) * face
        colours = local_mean(resized(rgb, face.shape).astype(np.float32), plain * ramp(quality, 0.45, 0.7) + FLOOR, 3.0)
        grain = grain_of(rgb, coarse.region(*regions.CHEEKS) * plain, SKIN_GRAIN * layout.face_px, rgb.shape)
        jaw = jaw * ramp(hair, 0.6, 0.2) * inside
        repaint = np.maximum(ramp(quality, *GRAZED) * (1 - features) * face * ramp(hair, 0.5, 0.1), jaw * (1 - face))
        opened = mixed(rgb, painted(colours * SIDE_SHADE, rgb.shape, grain), 0.85 * blur(repaint, 1.0))
        opened_alpha = mixed(alpha, resized(melt, rgb.shape), jaw)
        return cls(
            _with_alpha(own[..., :3], alpha * resized(1 - mirrored * (1 - face), rgb.shape)),
            _with_alpha(rgb, alpha),
            _with_alpha(opened, opened_alpha),
        )

    def seen(self, sideways: float, completed: float, opened: float) -> np.ndarray:
        """Return the texture of a view, given how far it has gone towards each of the later two."""
        texture, middle = (
            cv2.addWeighted(self.completed, completed, self.photographed, 1 - completed, 0),
            len(self.opened) // 2,
        )
        half = np.s_[:, :middle] if sideways > 0 else np.s_[:, middle:]
        texture[half] = cv2.addWeighted(self.opened[half], opened, texture[half], 1 - opened, 0)
        return texture


def _with_alpha(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return cv2.merge([rgb, cv2.convertScaleAbs(alpha, alpha=255)])


def _opacities(new_ears: list[bool]) -> np.ndarray:
    """Return, per point: its least opacity, its most, how much it belongs to the jaw, its opacity there,
    and how far under the jaw it lies.
    """
    share, domed = RINGS[:, None], by_station(DOMED)
    fade_from = 0.8 - 0.15 * domed - 0.7 * by_station(ANCHORED)
    fade = ramp((share - fade_from) / (1 - fade_from), 1, 0)
    jaw = np.maximum(by_station(JAW), by_station(EAR) * np.repeat(new_ears[::-1], RAYS // 2))
    melt = ramp(share, 0.25, 0.0)
    rings = np.broadcast_arrays(domed * ramp(share, 0.62, 0.2), fade, jaw, melt, (1 - melt) * by_station(UNDER_JAW))
    face = np.ones((regions.POINT_COUNT, 5))
    face[:, [2, 4]] = 0
    face[regions.OVAL, 0], face[regions.OVAL, 2], face[regions.OVAL, 3] = domed, jaw, 0.85
    return np.vstack([face, np.dstack(rings).reshape(-1, 5)])


def _quality(shell: Shell, coarse: Layout, seen: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return how squarely the photo shows each part of the layout: 0 where it is hidden."""
    drawn, depths = Raster.of(seen, coarse.triangles, (COARSE_PX, COARSE_PX)), shell.photographed[:, 2:]
    nearest = np.where(drawn.covered, drawn.interpolate(depths), np.float32(1))
    behind = coarse.raster.interpolate(depths) - look_up(cv2.dilate(nearest, np.ones((2, 2))), places)
    facing = coarse.raster.interpolate(normals(shell.photographed, coarse.triangles)[:, 2:]).clip(0, 1)
    return blur(facing * ramp(behind, *HIDDEN_BEHIND) * coarse.raster.covered, 1.0)


def _mirror_weight(quality: np.ndarray, portrait: Portrait) -> np.ndarray:
    """Return how much of each part comes from the other side: what is squeezed, or a turned photo's far half."""
    weight = ramp(quality, *SQUEEZED) * ramp(quality[:, ::-1] - quality, *BETTER_BY)
    across = np.linspace(-1, 1, len(weight), dtype=np.float32) * float(np.sign(portrait.sideways))
    far = float(ramp(abs(portrait.sideways), *HALF_MIRRORED)) * ramp(across, -0.01, 0.04)
    return np.maximum(ramp(blur(grown(weight, 1), 1.5), 0.05, 0.8), far)


def _twin(rgba: np.ndarray, quality: np.ndarray, coarse: Layout, layout: Layout) -> np.ndarray:
    """Return the mirror image, lit as the side that it will replace, with its eyes still looking the same way."""
    levels = log_levels(luminance(resized(rgba, quality.shape)))
    seen = ramp(quality, 0.3, 0.6) * coarse.region(regions.OVAL)
    change = local_mean(levels - levels[:, ::-1], seen * seen[:, ::-1] + FLOOR, 0.1 * coarse.face_px)
    gain = resized(np.exp(LIGHT_MATCH * change.clip(-MOST_RELIGHT, MOST_RELIGHT)), rgba.shape)
    twin = cv2.multiply(cv2.flip(rgba, 1), cv2.merge([gain, gain, gain, np.ones_like(gain)]), dtype=cv2.CV_8U)
    for eye in regions.EYES:
        left, top, width, height = cv2.boundingRect(np.rint(layout.points[eye]).astype(np.int32))
        box = twin[top : top + height, left : left + width]
        opening = regions.region_mask(layout.points - [left, top], [eye], box.shape)
        opening = ramp(blur(opening * opening[:, ::-1], 0.004 * layout.face_px + 0.3), 0.5, 0.95)
        box[:] = mixed(
            box, cv2.flip(box, 1), opening * ramp(np.abs(np.linspace(-1, 1, width, dtype=np.float32)), 0.85, 0.65)
        )
    return twin
