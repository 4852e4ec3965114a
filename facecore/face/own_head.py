"""One person's hair and skin, in a photo that may hold others."""

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.masks import CoarseMasks
from facecore.geometry import regions
from facecore.geometry.align import Frame, as_complex
from facecore.geometry.filters import channel_sum, grown, ramp, times
from facecore.geometry.warp import pixel_places


def own_head(face: Face, bundle: Bundle) -> CoarseMasks:
    """Return the masks without the hair and skin that do not join this face, or that lie nearer to another."""
    masks = CoarseMasks.of(face.photo, face.frame, bundle)
    places = as_complex(masks.frame.outward(pixel_places(masks.chances.shape)))

    def distance(frame: Frame) -> np.ndarray:
        upright = (places - frame.origin) / frame.axis
        return np.hypot(upright.real, 0.75 * (upright.imag + 0.1))

    own = np.ones(places.shape, np.float32)
    for neighbour in face.neighbours:
        own *= ramp(distance(neighbour) - distance(face.frame), -0.08, 0.12)
    chances = times(masks.chances, own)
    face_area = regions.region_mask(masks.frame.inward(face.landmarks), [regions.OVAL], places.shape) > 0.5
    parts = cv2.connectedComponents(((channel_sum(chances) > 0.15) | face_area).view(np.uint8))[1]
    joined = np.isin(parts, np.unique(parts[face_area])).astype(np.float32)
    return CoarseMasks(times(chances, grown(joined, 1)), masks.frame)
