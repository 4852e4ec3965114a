"""The shell's texture: the photo laid flat, completed from the other side, and repainted where a turn opens it."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, log_levels, luminance, ramp, resized
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import look_up
from facecore.pose.render.matte import cut_out
from facecore.pose.render.paint import FLOOR, SKIN_GRAIN, grain_of, mixed, painted
from facecore.pose.render.portrait import COARSE, COARSE_PX, Portrait
from facecore.pose.render.shell import ANCHORED, DOMED, RAYS, RINGS, Layout, Shell, by_station, layout_of
from facecore.pose.render.symmetry import (
    MOST_RELIGHT,
    SLANTED,
    half_mirrored,
    mirror_weight,
    outward,
    quality_of,
    twin_of,
    without_seam,
)

GRAZED = (0.55, 0.3)  # cosine to the camera below which a cheek is too thin a strip in the photo to be stretched
SIDE_SHADE = 0.96  # of the cheek's brightness, on the side of the face
# By station: where a turned face melts into the neck, where it does so too if the mean ear replaces its own, and
# which rays run over the neck.
JAW = {9: 0.0, 10: 1.0, 13: 1.0, 15: 0.0}
EAR = {5: 0.0, 6: 1.0, 10: 1.0, 11: 0.0}
UNDER_JAW = {9: 0.0, 10: 1.0}
SHARE = RINGS[:, None]
MELT = ramp(SHARE, 0.25, 0.0)


@dataclass(frozen=True)
class Skin:
    """RGBA pictures in the flat layout."""

    photographed: np.ndarray
    completed: np.ndarray  # from the other side
    opened: np.ndarray  # for the side that a turn brings into view

    @classmethod
    def of(cls, portrait: Portrait, shell: Shell, mesh: Mesh, layout: Layout, new_ears: list[bool]) -> "Skin":
        coarse = layout_of(mesh, COARSE_PX)
        places = coarse.raster.interpolate(COARSE.frame.inward(shell.photographed)[:, :2])
        quality = quality_of(shell, coarse, places) * look_up(portrait.in_photo, places)
        skin, hair = look_up(portrait.masks.face_skin, places), look_up(portrait.masks.hair, places)
        own = rgba = layout.raster.warp(cut_out(portrait), portrait.frame.inward(shell.photographed))
        if (mirrored := mirror_weight(quality, skin, portrait, coarse)).max() > 0.05:
            rgba = mixed(rgba, twin_of(rgba, quality, coarse, layout), mirrored)
            if share := half_mirrored(portrait):
                rgba = without_seam(rgba, layout, share)
            quality, skin, hair = (plane + mirrored * (plane[:, ::-1] - plane) for plane in (quality, skin, hair))
        hair = blur(grown(hair, 2), 1.5)
        hair = np.where(np.repeat(new_ears, COARSE_PX // 2), hair, outward(hair, coarse))

        rgb, face = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), coarse.region(regions.OVAL)
        alpha = _opacity(rgba[..., 3] * np.float32(1 / 255), np.maximum(hair, portrait.one_sided), coarse)
        stations = np.maximum(by_station(JAW), by_station(EAR) * np.repeat(new_ears[::-1], RAYS // 2))
        jaw = _spread(coarse, 0, stations, stations) * ramp(hair, 0.6, 0.2)
        opened = _repainted(rgb, quality, skin, hair, jaw * (1 - face), coarse)
        return cls(
            _with_alpha(own[..., :3], alpha * resized(1 - mirrored * (1 - face), rgb.shape)),
            _with_alpha(rgb, alpha),
            _with_alpha(opened, mixed(alpha, resized(_spread(coarse, 1, 0.85, MELT), rgb.shape), jaw)),
        )

    def seen(self, sideways: float, completed: float, opened: float) -> np.ndarray:
        """Return the texture of a view, given how far it has gone towards each of the later two."""
        texture = cv2.addWeighted(self.completed, completed, self.photographed, 1 - completed, 0)
        middle = len(texture) // 2
        half = np.s_[:, :middle] if sideways > 0 else np.s_[:, middle:]
        texture[half] = cv2.addWeighted(self.opened[half], opened, texture[half], 1 - opened, 0)
        return texture


def _with_alpha(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return cv2.merge([rgb, cv2.convertScaleAbs(alpha, alpha=255)])


def _spread(coarse: Layout, face: float, outline: np.ndarray | float, rings: np.ndarray) -> np.ndarray:
    """Return a plane over the layout, given its values in the face, on its outline and on each ray of each ring."""
    values = np.r_[np.full(regions.POINT_COUNT, float(face)), np.broadcast_to(rings, (len(RINGS), RAYS)).ravel()]
    values[regions.OVAL] = outline
    return coarse.raster.interpolate(values[:, None]) * grown(coarse.raster.covered.astype(np.float32), -1)


def _opacity(matte: np.ndarray, not_throat: np.ndarray, coarse: Layout) -> np.ndarray:
    """The face and the scalp are solid, the rest follows the matte, and all fades into the backdrop at the rim."""
    domed = by_station(DOMED)
    solid = _spread(coarse, 1, domed, domed * ramp(SHARE, 0.62, 0.2))
    fade_from = 0.75 - 0.25 * domed - 0.7 * by_station(ANCHORED)
    fade = _spread(coarse, 1, 1, ramp((SHARE - fade_from) / (1 - fade_from), 1, 0))
    # Hair below the jaw, or the side of a turned neck, must not be dragged across the throat.
    fade *= 1 - not_throat * _spread(coarse, 0, 0, (1 - MELT) * by_station(UNDER_JAW))
    return np.maximum(matte, resized(solid, matte.shape)) * resized(fade, matte.shape)


def _repainted(
    rgb: np.ndarray, quality: np.ndarray, skin: np.ndarray, hair: np.ndarray, beyond_jaw: np.ndarray, coarse: Layout
) -> np.ndarray:
    """Lighten skin that was dark only for turning from the camera, and paint afresh what the photo barely grazed."""
    features = blur(grown(coarse.region(*regions.EYES, *regions.BROWS, regions.LIPS, regions.NOSE), 3), 1.0)
    featureless = coarse.region(regions.OVAL) * (1 - features)
    plain, small = ramp(skin, 0.6, 0.9) * featureless, resized(rgb, skin.shape).astype(np.float32)
    colours = SIDE_SHADE * local_mean(small, plain * ramp(quality, *SLANTED[::-1]) + FLOOR, 3.0)
    dimming = log_levels(luminance(colours)) - log_levels(luminance(local_mean(small, plain + FLOOR, 2.0)))
    gain = np.exp(dimming.clip(0, MOST_RELIGHT) * blur(ramp(quality, *SLANTED) * plain, 1.5))
    relit = cv2.multiply(rgb, resized(cv2.merge([gain] * 3), rgb.shape), dtype=cv2.CV_8U)
    grain_px = SKIN_GRAIN * coarse.face_px * len(rgb) / len(small)
    fresh = painted(colours, rgb.shape, grain_of(rgb, coarse.region(*regions.CHEEKS) * plain, grain_px, rgb.shape))
    grazed = ramp(quality, *GRAZED) * featureless * ramp(hair, 0.5, 0.1)
    return mixed(relit, fresh, 0.9 * blur(np.maximum(grazed, beyond_jaw), 1.0))
