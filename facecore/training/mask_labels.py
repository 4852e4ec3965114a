"""Turn the teachers' hair, person and mesh into a class for each pixel."""

import cv2
import numpy as np

from facecore.face.windows import BODY_SKIN, FACE_SKIN, HAIR, OTHER
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.regions import region_mask
from facecore.geometry.warp import pixel_places

UNKNOWN = 255
SKIN_WITHIN, NOT_SKIN_BEYOND = 2.6, 4.2  # deviations from the face's own colour; between them nothing is taught
LEAST_SPREAD = np.array([0.30, 0.035, 0.04])  # of log brightness, red/green and blue/green
GREY_BELOW = 0.06  # log red/green; in a grey photo, colour cannot tell a neck from a collar


def mask_classes(rgb: np.ndarray, mesh: np.ndarray, frame: Frame, masks: np.ndarray) -> np.ndarray:
    """Return a class per pixel. No teacher knows skin, so it is found by the colour of the cheeks and nose."""
    hair, person = cv2.split(cv2.resize(masks, rgb.shape[1::-1]).astype(np.float32) / 255)
    x, y = frame.inward(pixel_places(rgb.shape)).transpose(2, 0, 1)
    upright = frame.inward(mesh)

    def inside(*outlines: list[int]) -> np.ndarray:
        return region_mask(mesh, outlines, rgb.shape) > 0.5

    hull = cv2.convexHull(np.rint(mesh[:, :2]).astype(np.int32))
    face = cv2.fillConvexPoly(np.zeros(rgb.shape[:2], np.uint8), hull, 1) > 0
    features = cv2.dilate(inside(*regions.EYES, *regions.BROWS, regions.LIPS).view(np.uint8), np.ones((3, 3))) > 0
    sample = face & ~features & (hair < 0.3) & (y < upright[regions.CHIN, 1] - 0.2)
    if sample.sum() < 50:
        return np.full(rgb.shape[:2], UNKNOWN, np.uint8)
    red, green, blue = cv2.split(np.log(cv2.GaussianBlur(rgb, (0, 0), 0.7).astype(np.float32) + 12))
    colour = np.dstack([green, red - green, blue - green])
    usual = np.median(colour[sample], axis=0)
    spread = np.hypot(1.3 * np.median(np.abs(colour[sample] - usual), axis=0), LEAST_SPREAD)
    distance = np.linalg.norm((colour - usual) / spread, axis=-1)

    brow_y, eye_y = upright[regions.BROWS[0] + regions.BROWS[1], 1].min(), upright[regions.NOSE_BRIDGE, 1]
    classes = np.where(person > 0.3, UNKNOWN, OTHER).astype(np.uint8)
    if usual[1] > GREY_BELOW:
        classes[distance > NOT_SKIN_BEYOND] = OTHER
        skin = (person > 0.6) & (distance < SKIN_WITHIN) & (np.abs(x) < 0.75) & (y > -0.95)
        # Skin counts only where it joins the face, which leaves out most hands and neighbours.
        parts = cv2.connectedComponents((skin & (hair < 0.5) | face).view(np.uint8))[1]
        skin &= parts == np.median(parts[face])
        classes[skin] = np.where(y[skin] < eye_y - 0.08, FACE_SKIN, BODY_SKIN)
    classes[face] = FACE_SKIN
    upper = face & ~features & (y < upright[regions.NOSE_TIP, 1] - 0.04)
    # Thin dark lines round the eyes may be frames or creases; whatever is far from skin up here is a hat or glasses.
    lines = cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, np.ones((5, 5))) > 0.14
    classes[upper & (y > brow_y) & (lines | (distance > SKIN_WITHIN + 0.6))] = UNKNOWN
    classes[upper & (distance > NOT_SKIN_BEYOND + np.where(y > brow_y, 1.0, 0.0))] = OTHER
    classes[face & ~features & ~upper & (np.linalg.norm(((colour - usual) / spread)[..., 1:], axis=-1) > 6)] = UNKNOWN
    bare = face & (y > brow_y) & (distance < SKIN_WITHIN)  # on tight crops the teacher's hair bleeds into the cheeks
    classes[(hair > 0.25) & (~bare | (hair > 0.7))] = UNKNOWN
    classes[(hair > 0.5) & ~bare] = HAIR
    return classes
