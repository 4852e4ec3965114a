"""Fill what a photo hides or squeezes of one side of a face from the other side."""

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, log_levels, luminance, ramp, resized
from facecore.geometry.warp import Raster, look_up
from facecore.pose.render.paint import FLOOR, mixed
from facecore.pose.render.portrait import COARSE, Portrait
from facecore.pose.render.shell import Layout, Shell, normals

HIDDEN_BEHIND = (0.08, 0.03)  # face heights behind the nearest surface
# Cosines between a surface and the camera.
SQUEEZED = (0.55, 0.25)
SLANTED = (0.85, 0.55)
BETTER_BY = (0.12, 0.3)  # how much more squarely the other side must face the camera to be preferred
HALF_MIRRORED = (0.42, 0.56)  # sines of the photo's yaw between which all its far half is given up
SEAM_WIDTH = 0.11  # face heights
MOST_RELIGHT = 0.3  # log-ratio
LIGHT_MATCH = 0.7  # share of the difference in lighting that is taken out of mirrored skin


def quality_of(shell: Shell, coarse: Layout, places: np.ndarray) -> np.ndarray:
    """Return how squarely the photo shows each part of the layout: 0 where it is hidden."""
    drawn = Raster.of(COARSE.frame.inward(shell.photographed), coarse.triangles, places.shape[1::-1])
    depths = shell.photographed[:, 2:]
    nearest = np.where(drawn.covered, drawn.interpolate(depths), np.float32(1))
    behind = coarse.raster.interpolate(depths) - look_up(cv2.dilate(nearest, np.ones((2, 2))), places)
    facing = coarse.raster.interpolate(normals(shell.photographed, coarse.triangles)[:, 2:]).clip(0, 1)
    return blur(facing * ramp(behind, *HIDDEN_BEHIND) * coarse.raster.covered, 1.0)


def outward(plane: np.ndarray, coarse: Layout) -> np.ndarray:
    """Carry each row's highest value beyond the eyes on out to the layout's edge."""
    left, right = np.rint(coarse.points[regions.OUTER_EYE_CORNERS, 0]).astype(int)
    sides = np.maximum.accumulate(plane[:, left::-1], 1)[:, ::-1], np.maximum.accumulate(plane[:, right:], 1)
    return np.hstack([sides[0], plane[:, left + 1 : right], sides[1]])


def half_mirrored(portrait: Portrait) -> float:
    return float(ramp(abs(portrait.sideways), *HALF_MIRRORED))


def without_seam(rgba: np.ndarray, layout: Layout, share: float) -> np.ndarray:
    """Lift the dark line where a half face, shaded as it turns from the camera, meets its mirror image."""
    middle, reach = len(rgba) // 2, round(SEAM_WIDTH * layout.face_px)
    columns = np.s_[:, middle - reach : middle + reach]
    levels = cv2.GaussianBlur(
        rgba[columns].astype(np.float32), (0, 0), 0.004 * layout.face_px, sigmaY=0.012 * layout.face_px
    )
    lifted = cv2.morphologyEx(levels, cv2.MORPH_CLOSE, np.ones((1, reach | 1)))
    weight = share * ramp(np.abs(np.linspace(-1, 1, 2 * reach, dtype=np.float32)), 0.6, 0.3)[:, None]
    result = rgba.copy()
    result[columns] = cv2.convertScaleAbs(rgba[columns] + weight * (lifted - levels))
    return result


def mirror_weight(quality: np.ndarray, skin: np.ndarray, portrait: Portrait, coarse: Layout) -> np.ndarray:
    """Return how much of each part comes from the other side: what is squeezed, or a turned photo's far half."""
    covered = ramp(skin[:, ::-1] - skin, 0.3, 0.7) * coarse.region(regions.OVAL) * ramp(quality, *SLANTED)
    weight = np.maximum(ramp(quality, *SQUEEZED), covered) * ramp(quality[:, ::-1] - quality, *BETTER_BY)
    weight = np.maximum(weight, outward(weight * coarse.region(regions.OVAL), coarse))
    across = np.linspace(-1, 1, len(weight), dtype=np.float32) * float(np.sign(portrait.sideways))
    far = half_mirrored(portrait) * ramp(across, -0.01, 0.04)
    return np.maximum(ramp(blur(grown(weight, 1), 1.5), 0.05, 0.8), far)


def twin_of(rgba: np.ndarray, quality: np.ndarray, coarse: Layout, layout: Layout) -> np.ndarray:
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
