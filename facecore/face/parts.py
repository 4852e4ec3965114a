"""What the parser sees and what it marks. Training and use share these."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from facecore.geometry import regions
from facecore.geometry.align import Frame, as_complex
from facecore.geometry.warp import pixel_places

PARSER_FACE_PX = 96
SIDE_MULTIPLE_PX = 32
HINT_STEP_PX, OUTPUT_STEP_PX = 4, 2
HINT_COUNT = 7
BLANK_LEVEL = 114  # the parser's zero, which stands for what lies beyond the photo: black would pass for hair
HINT_REACH = 0.9  # face heights; farther out, only its looks say whether something is hair


class Part(IntEnum):
    OTHER = 0  # the background, and other people
    SKIN = 1
    BROWS = 2
    EYES = 3
    LIPS = 4
    TEETH = 5
    MOUTH = 6  # what shows between the lips, but for the teeth
    EARS = 7
    NECK = 8
    HAIR = 9
    BEARD = 10
    GLASSES = 11  # frames, and lenses that hide the skin
    HEADWEAR = 12
    CLOTHES = 13  # with jewellery
    COVER = 14  # a hand, a mask or anything else in front of the face
    LENS = 15  # the face, seen through clear glasses


FACE_PARTS = (Part.SKIN, Part.BROWS, Part.EYES, Part.LIPS, Part.TEETH, Part.MOUTH, Part.BEARD)
BODY_PARTS = (Part.EARS, Part.NECK)
GLASSES_PARTS = (Part.GLASSES, Part.LENS)
HEAD_PARTS = (*FACE_PARTS, *BODY_PARTS, *GLASSES_PARTS, Part.HAIR, Part.HEADWEAR)


def hints(view: Frame, size_wh: tuple[int, int], shape: np.ndarray, neighbours: Sequence[Frame]) -> np.ndarray:
    """Return planes that tell the parser whose head is meant, and where its mesh lies.

    `view` takes the parser's pixels to upright face heights, in which the mesh and the neighbours are given.
    """
    grid, shape_hw = view @ Frame.coarser(HINT_STEP_PX), (size_wh[1] // HINT_STEP_PX, size_wh[0] // HINT_STEP_PX)
    places, points = as_complex(grid.outward(pixel_places(shape_hw))), grid.inward(shape)
    others = np.zeros(shape_hw)
    for neighbour in neighbours:
        others = np.maximum(others, np.exp(-1.5 * np.abs((places - neighbour.origin) / neighbour.axis) ** 2))
    outlines = [regions.OVAL], regions.EYES, regions.BROWS, [regions.LIPS]
    planes = [np.clip(along, -HINT_REACH, HINT_REACH) for along in (places.real, places.imag)]
    return np.array([*planes, others, *(regions.region_mask(points, o, shape_hw) for o in outlines)], np.float32)
