"""A few age spots, where the sun leaves them: on the temples, the cheekbones and the forehead."""

import cv2
import numpy as np

from facecore.aging.zones import crease_zone
from facecore.geometry.atlas import Atlas
from facecore.geometry.filters import blur

SUNNY_PLACES = np.array([[0.34, -0.3], [0.3, -0.04], [0.27, 0.06], [0.22, -0.45]])  # face heights, on the right
SCATTER, SPOT_COUNT, RADII = 0.05, 9, (0.005, 0.015)  # face heights, but for the count
PIGMENT = np.array([-0.13, -0.19, -0.25], np.float32)  # log RGB of the darkest


def age_spots(atlas: Atlas, random: np.random.Generator) -> np.ndarray:
    """Return a log-ratio of RGB in the mean shape."""
    sheet = np.zeros(atlas.size_wh[::-1], np.uint8)
    for _ in range(SPOT_COUNT):
        place = (random.choice(SUNNY_PLACES) + random.normal(0, SCATTER, 2)) * (random.choice([-1, 1]), 1)
        radii = RADII[0] + (RADII[1] - RADII[0]) * random.random() ** 2 * random.uniform(0.6, 1.2, (8, 1))
        turns = np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
        outline = atlas.frame.inward(place + radii * np.c_[np.cos(turns), np.sin(turns)])
        cv2.fillPoly(sheet, [np.rint(16 * outline).astype(np.int32)], random.uniform(120, 255), cv2.LINE_AA, 4)
    darkness = blur(sheet.astype(np.float32), 0.5) * crease_zone(atlas) / 255
    return cv2.merge([darkness * channel for channel in PIGMENT])
