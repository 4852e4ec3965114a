import numpy as np
import pytest

from facecore import FacecoreError, find_faces, turn
from facecore.appearance.fitter import fitter_of
from facecore.bundle import default_bundle
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.pose.refit import fitted

FEATURES = [*regions.EYES[0], *regions.EYES[1], *regions.NOSE, *regions.LIPS]


def apart(points, face):
    """In eye spans."""
    span = np.linalg.norm(np.subtract(*face.landmarks[regions.OUTER_EYE_CORNERS]))
    return np.linalg.norm((points - face.landmarks)[FEATURES, :2], axis=1).mean() / span


@pytest.mark.parametrize("error", [Frame(0.06 - 0.04j, 1), Frame(0.04j, 1.1 * np.exp(0.1j))])
def test_the_fitter_recovers_from_a_poor_box(example_face, mesh, error):
    face = example_face("young-man")
    landmarks = fitter_of(default_bundle()).fit(face.photo, face.frame @ error)
    assert apart((face.frame @ error).outward(mesh.mean_shape), face) > 0.08
    assert apart(landmarks, face) < 0.035


def test_a_refitted_face_has_its_own_landmarks_near_the_networks(astronaut):
    face = find_faces(astronaut)[0]
    assert 0.002 < apart(fitted(face, "aam").landmarks, face) < 0.06


def test_a_turned_face_and_an_unknown_fitter_are_refused(example_face):
    with pytest.raises(FacecoreError, match="from the front"):
        fitted(find_faces(turn(example_face("man"), 35))[0], "aam")
    with pytest.raises(FacecoreError, match="'network' or 'aam'"):
        fitted(example_face("man"), "dlib")
