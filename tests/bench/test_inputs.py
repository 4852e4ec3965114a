import numpy as np
import pytest

import facecore
from facecore.bench.galleries import crowd
from facecore.bench.inputs import SMALL_FACE, Inputs, Shot
from facecore.photo import load_photo


@pytest.mark.parametrize(
    ("shot", "shape", "face_heights"),
    [
        (Shot.square(256), (256, 256), [128]),
        (Shot.camera(1.2, SMALL_FACE), (949, 1265), [95]),
        (Shot.group(5), (800, 1200), [200] * 5),
    ],
)
def test_a_photo_has_the_size_and_faces_that_its_name_says(inputs, shot, shape, face_heights):
    faces = facecore.find_faces(inputs.photos(shot, 0)[0])
    assert faces[0].photo.shape[:2] == shape
    np.testing.assert_allclose([face.frame.scale for face in faces], face_heights, rtol=0.1)


def test_no_two_photos_are_the_same_even_from_one_portrait(example_paths, tmp_path):
    inputs = Inputs([example_paths[0]], tmp_path, repeats=2)
    paths = inputs.photos(Shot.square(256), 2) + inputs.photos(Shot.square(256), 2)
    assert len({load_photo(path).tobytes() for path in paths}) == 6


def test_unreadable_files_and_groups_are_passed_over(example_paths, tmp_path):
    (tmp_path / "cut.jpg").write_bytes(example_paths[0].read_bytes()[:500])
    unfit = [tmp_path / "cut.jpg", example_paths[-1]]
    [face] = Inputs([*unfit, example_paths[1]], tmp_path, repeats=3).faces
    np.testing.assert_array_equal(face.photo, load_photo(example_paths[1]))
    with pytest.raises(facecore.FacecoreError, match="one person"):
        Inputs(unfit, tmp_path, repeats=3)


@pytest.mark.parametrize("people", [1, 2, 7])
def test_a_crowd_has_that_many_people_to_search(inputs, people):
    matches = crowd(inputs.faces, people).identify(inputs.faces[0], top=100)
    assert sorted(match.name for match in matches) == [f"Person {number}" for number in range(people)]
