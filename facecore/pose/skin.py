"""The shell's texture: the photo laid flat, with what it hides or squeezes taken from the other side."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, log_levels, ramp, resized
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster, look_up
from facecore.pose.backdrop import FLOOR, SKIN_GRAIN
from facecore.pose.matte import cut_out
from facecore.pose.paint import grain_of, mixed, painted
from facecore.pose.portrait import COARSE, COARSE_PX, Portrait
from facecore.pose.shell import ANCHORED, DOMED, RINGS, Layout, Shell, by_station, layout_of, normals

HIDDEN_BEHIND = (0.08, 0.03)  # face heights behind the nearest surface
SQUEEZED = (0.55, 0.25)  # cosine between a surface and the camera
BETTER_BY = (0.12, 0.3)  # how much more squarely the other side must face the camera to be preferred
LIGHT_MATCH = 0.7  # share of the difference in lighting that is taken out of mirrored skin
GRAZED = (0.62, 0.35)  # cosine below which a cheek is too thin a strip in the photo to be stretched
JAW = {9: 0.0, 10: 1.0, 15: 1.0, 17: 0.0}  # the stations at which a turned face melts into the neck
SIDE_SHADE = 0.94  # of the cheek's brightness, on the side of the face


@dataclass(frozen=True)
class Skin:
    """RGBA pictures in the flat layout."""

    photographed: np.ndarray
    opened: np.ndarray  # for the side that a turn brings into view: repainted where the photo only grazed it

    @classmethod
    def of(cls, portrait: Portrait, shell: Shell, mesh: Mesh, layout: Layout) -> "Skin":
        coarse = layout_of(mesh, COARSE_PX)
        seen = COARSE.frame.inward(shell.photographed)
        places = coarse.raster.interpolate(seen[:, :2])
        quality = _quality(shell, coarse, seen, places) * look_up(portrait.in_photo, places)
        rgba = layout.raster.warp(cut_out(portrait), portrait.frame.inward(shell.photographed))
        facts = cv2.merge([quality, look_up(portrait.masks.face_skin, places), look_up(portrait.masks.hair, places)])
        if (mirrored := _mirror_weight(quality, coarse)).max() > 0.05:
            rgba = mixed(rgba, _twin(rgba, mirrored, coarse), mirrored)
            facts = mixed(facts, cv2.flip(facts, 1), mirrored)
        rgb, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), rgba[..., 3] * np.float32(1 / 255)
        solid, fade, jaw, melt = cv2.split(coarse.raster.interpolate(_opacities()))
        inside = grown(coarse.raster.covered.astype(np.float32), -1)
        alpha = np.maximum(alpha, resized(solid, rgb.shape)) * resized(fade * inside, rgb.shape)

        quality, skin, hair = cv2.split(facts)
        face = coarse.region(regions.OVAL)
        features = blur(grown(coarse.region(*regions.EYES, *regions.BROWS, regions.LIPS, regions.NOSE), 3), 1.0)
        plain = ramp(skin, 0.6, 0.9) * (1 - features) * face
        colours = local_mean(resized(rgb, face.shape).astype(np.float32), plain * ramp(quality, 0.45, 0.7) + FLOOR, 3.0)
        grain = grain_of(rgb, coarse.region(*regions.CHEEKS) * plain, SKIN_GRAIN * layout.face_px, rgb.shape)
        jaw = jaw * ramp(hair, 0.6, 0.2) * inside
        repaint = np.maximum(ramp(quality, *GRAZED) * (1 - features) * face * ramp(hair, 0.5, 0.1), jaw * (1 - face))
        opened = mixed(rgb, painted(colours * SIDE_SHADE, rgb.shape, grain), 0.85 * blur(repaint, 1.0))
        opened_alpha = mixed(alpha, resized(melt, rgb.shape), jaw)
        return cls(_with_alpha(rgb, alpha), _with_alpha(opened, opened_alpha))


def _with_alpha(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return cv2.merge([rgb, cv2.convertScaleAbs(alpha, alpha=255)])


def _opacities() -> np.ndarray:
    """Return, per point: its least opacity, its most, how much it belongs to the jaw, and its opacity there."""
    share, domed = RINGS[:, None], by_station(DOMED)
    fade_from = 0.8 - 0.15 * domed - 0.7 * by_station(ANCHORED)
    fade = ramp((share - fade_from) / (1 - fade_from), 1, 0)
    rings = np.broadcast_arrays(domed * ramp(share, 0.62, 0.2), fade, by_station(JAW), ramp(share, 0.9, -0.1))
    face = np.ones((regions.POINT_COUNT, 4))
    face[:, 2] = 0
    face[regions.OVAL, 2] = by_station(JAW)
    face[regions.OVAL, 0] = domed
    return np.vstack([face, np.dstack(rings).reshape(-1, 4)])


def _quality(shell: Shell, coarse: Layout, seen: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return how squarely the photo shows each part of the layout: 0 where it is hidden."""
    drawn, depths = Raster.of(seen, coarse.triangles, (COARSE_PX, COARSE_PX)), shell.photographed[:, 2:]
    nearest = np.where(drawn.covered, drawn.interpolate(depths), np.float32(1))
    behind = coarse.raster.interpolate(depths) - look_up(cv2.dilate(nearest, np.ones((2, 2))), places)
    facing = coarse.raster.interpolate(normals(shell.photographed, coarse.triangles)[:, 2:]).clip(0, 1)
    return blur(facing * ramp(behind, *HIDDEN_BEHIND) * coarse.raster.covered, 1.0)


def _mirror_weight(quality: np.ndarray, coarse: Layout) -> np.ndarray:
    weight = ramp(quality, *SQUEEZED) * ramp(quality[:, ::-1] - quality, *BETTER_BY)
    weight = ramp(blur(grown(weight, 1), 1.5), 0.05, 0.8)
    eyes = blur(grown(coarse.region(*regions.EYES), 1), 1.0)  # a mirrored eye looks the other way
    return weight * ramp(eyes, 0.7, 0.1)


def _twin(rgba: np.ndarray, mirrored: np.ndarray, coarse: Layout) -> np.ndarray:
    """Return the mirror image, lit as the side that it will replace."""
    levels = log_levels(resized(rgba, mirrored.shape))
    own = (1 - mirrored) * coarse.region(regions.OVAL)
    gain = np.exp(LIGHT_MATCH * local_mean(levels - levels[:, ::-1], own * own[:, ::-1] + FLOOR, 0.1 * coarse.face_px))
    gain[..., 3] = 1
    return cv2.multiply(cv2.flip(rgba, 1), resized(gain, rgba.shape), dtype=cv2.CV_8U)
