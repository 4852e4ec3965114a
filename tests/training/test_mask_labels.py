import numpy as np
import pytest

from facecore.face.windows import BODY_SKIN, FACE_SKIN, HAIR, OTHER
from facecore.geometry.align import Frame
from facecore.geometry.filters import luminance
from facecore.training.mask_labels import UNKNOWN, mask_classes

CHEEK, NECK, CROWN, SHIRT, HAND, WALL = (105, 120), (165, 100), (30, 100), (190, 100), (100, 160), (10, 10)


@pytest.mark.parametrize(
    ("grey", "expected"),
    [
        (False, [FACE_SKIN, BODY_SKIN, HAIR, OTHER, UNKNOWN, OTHER]),
        (True, [FACE_SKIN, UNKNOWN, HAIR, UNKNOWN, UNKNOWN, OTHER]),
    ],
)
def test_skin_is_taught_only_where_it_has_the_faces_colour_and_joins_it(mesh, grey, expected):
    rgb, masks = np.full((200, 200, 3), [40, 90, 200], np.uint8), np.zeros((200, 200, 2), np.uint8)
    rgb[45:175, 55:145] = rgb[90:110, 153:170] = 200, 150, 125
    masks[20:, 50:175, 1] = masks[20:45, 55:145, 0] = 255
    rgb, frame = np.dstack([luminance(rgb)] * 3) if grey else rgb, Frame(100 + 100j, 100)
    classes = mask_classes(rgb, frame.outward(mesh.mean_shape), frame, masks)
    assert [classes[place] for place in (CHEEK, NECK, CROWN, SHIRT, HAND, WALL)] == expected
