import numpy as np
import pytest

from facecore.face.parts import Part
from facecore.geometry.align import Frame
from facecore.training.parsing import completion, heads
from facecore.training.parsing.manual import SKIN_OR_BEARD

SKIN_RGB = 200, 150, 125


@pytest.fixture
def head(mesh):
    rgb, labels = np.full((200, 200, 3), SKIN_RGB, np.uint8), np.full((200, 200), Part.SKIN, np.uint8)
    frame, shape = Frame(100 + 100j, 128), mesh.mean_shape[:, :2]
    return heads.LabelledHead(rgb, labels, frame, shape, [Frame(1, 0.5j)], 40, True, "set/1.jpg")


@pytest.mark.parametrize(
    ("rgb", "part"), [((220, 210, 195), Part.TEETH), ((190, 90, 95), Part.MOUTH), ((30, 25, 25), Part.MOUTH)]
)
def test_teeth_are_what_is_pale_in_the_mouth(head, rgb, part):
    head.labels[120:130, 90:110], head.rgb[120:130, 90:110] = Part.MOUTH, rgb
    assert completion.with_teeth(head).labels[125, 100] == part


@pytest.mark.parametrize(("lens", "part"), [(SKIN_RGB, Part.LENS), ((40, 35, 35), Part.GLASSES)])
def test_only_a_clear_lens_is_told_from_its_frame(head, lens, part):
    head.labels[60:90, 50:150], head.rgb[60:90, 50:150] = Part.GLASSES, lens
    assert completion.with_lenses(head).labels[[61, 75], 100].tolist() == [Part.GLASSES, part]


def test_a_beard_takes_in_its_dark_rim_and_never_reaches_the_forehead(head):
    chance = np.zeros((200, 200))
    chance[150:165, 90:110] = chance[40:50] = 1
    head.rgb[145:160, 110:125] = 40, 30, 25
    head.rgb[145:160, 75:90] = 140, 105, 85
    labels = completion.with_beard(head, chance).labels
    assert labels[152, [82, 100, 117, 150]].tolist() == [SKIN_OR_BEARD, Part.BEARD, Part.BEARD, Part.SKIN]
    assert (labels[:70] == Part.SKIN).all()


def test_heads_are_read_as_they_were_written(head, tmp_path):
    head.labels[:50] = Part.HAIR
    heads.write_heads(tmp_path, "set", [head])
    (read,) = heads.read_heads(tmp_path, "set")
    np.testing.assert_array_equal(read.labels, head.labels)
    np.testing.assert_allclose(read.rgb, head.rgb, atol=3)
    assert (read.frame, read.neighbours, read.age, read.male) == (head.frame, head.neighbours, 40, True)
    assert read.file == head.file
