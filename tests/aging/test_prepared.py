import numpy as np

import facecore
from facecore.aging.ager import study_with
from facecore.aging.options import Options
from facecore.aging.prepared import PreparedPerson
from facecore.bundle import default_bundle


def test_two_pictures_of_a_person_can_share_creases_and_keep_their_own_light(example_face):
    first = example_face("woman")
    darker = facecore.find_faces(first.photo[20:, 30:] // 2)[0].replace(age=first.age, sex=first.sex)
    person = PreparedPerson()
    studies = [study_with(face, 70, Options(), default_bundle(), person) for face in (first, darker)]
    patches = [study.stages["Stitched patches"] for study in (*studies, facecore.age_study(darker, 70))]
    np.testing.assert_array_equal(patches[0], patches[1])
    assert (patches[2] != patches[0]).any()
    assert abs(studies[1].picture.mean() - darker.photo.mean()) < 5
