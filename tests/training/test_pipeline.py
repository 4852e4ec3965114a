import pytest

from facecore import FacecoreError
from facecore.bundle import default_bundle
from facecore.training import pipeline


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "find_spec", bool)  # the tests run without the train extra
    monkeypatch.setenv("FACECORE_BUNDLE", "")
    return lambda *steps: pipeline.train(tmp_path, tmp_path, tmp_path / "work", None, list(steps), None)


@pytest.mark.parametrize(("steps", "cause"), [(["poses"], "no step poses"), (["mesh", "recognition"], "lacks .*sface")])
def test_a_mistake_is_named_before_any_step_runs(train, tmp_path, steps, cause):
    with pytest.raises(FacecoreError, match=cause):
        train(*steps)
    assert list(tmp_path.iterdir()) == []


def test_a_step_finds_faces_with_the_bundle_being_built(train, tmp_path, monkeypatch):
    used = []
    monkeypatch.setattr(pipeline.pose, "build_pose", lambda *given: used.extend([given[-1], default_bundle()]))
    train("pose")
    assert used[0] is used[1] and used[0].folder == tmp_path / "work" / "bundle"
