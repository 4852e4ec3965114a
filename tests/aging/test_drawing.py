import cv2
import numpy as np
import pytest

from facecore.aging.drawing import Line, mask_from_lines, mask_from_picture, sketch_from_picture
from facecore.errors import FacecoreError


@pytest.mark.parametrize(("paper", "pen"), [("photo", (255, 0, 0)), (255, (0, 0, 0)), (0, (255, 255, 255))])
@pytest.mark.parametrize("side", [512, 256])
def test_strokes_are_read_from_a_copy_of_the_photo_or_a_plain_sheet(astronaut, paper, pen, side):
    drawing, wanted = astronaut.copy() if paper == "photo" else np.full_like(astronaut, paper), np.zeros((512, 512))
    drawing[80:84, 200:250], wanted[80:84, 200:250] = pen, 1
    drawing[120:136, 190:210], wanted[120:136, 190:210] = (0, 0, 255), -1
    drawing = cv2.resize(drawing, (side, side), interpolation=cv2.INTER_AREA)
    np.testing.assert_array_equal(np.rint(sketch_from_picture(drawing, astronaut)), wanted)


def test_a_picture_without_strokes_or_of_another_shape_is_refused(astronaut):
    for drawing, cause in [(astronaut, "No strokes"), (astronaut[:300], "512 x 300")]:
        with pytest.raises(FacecoreError, match=cause):
            sketch_from_picture(drawing, astronaut)


def test_a_mask_of_another_shape_is_refused(astronaut):
    with pytest.raises(FacecoreError, match="512 x 300"):
        mask_from_picture(astronaut[:300, :, 0], astronaut)


@pytest.mark.parametrize("shape", [(900, 1200), (3001, 4003)])
def test_lines_paint_and_erase_a_mask_in_the_photos_own_pixels(shape):
    photo = np.broadcast_to(np.uint8(0), (*shape, 3))
    stroke, dot = Line("protect", 40, np.array([[500, 800], [1100, 800]])), Line("erase", 60, np.array([[800, 800]]))
    mask = mask_from_lines([stroke, dot], photo)
    assert mask.shape == shape
    np.testing.assert_allclose(np.flatnonzero(np.diff(mask[800])), [480, 770, 830, 1120], atol=4)
    np.testing.assert_allclose(np.flatnonzero(np.diff(mask[:, 600])), [780, 820], atol=4)
    assert mask_from_lines([stroke, Line("erase", 60, stroke.points_xy)], photo) is None
