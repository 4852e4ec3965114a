import numpy as np
import pytest

from facecore import FacecoreError
from facecore.training import labels


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "faker" / "male").mkdir(parents=True)
    for number in range(5):
        (tmp_path / "faker" / "male" / f"{number}.jpg").touch()
    return tmp_path


def test_reading_before_labelling_names_the_step_to_run(folder):
    with pytest.raises(FacecoreError, match="--step labels"):
        list(labels.read_labels(folder, folder, "faker"))


def test_labelling_resumes_with_the_shards_that_are_missing(folder, monkeypatch):
    labelled = []

    def teach(models, job, result):
        labelled.extend(job["files"])
        np.savez(result, photo=job["files"])

    monkeypatch.setattr(labels, "SHARD_PHOTOS", 2)
    monkeypatch.setattr(labels, "_run_shard", teach)
    labels.run_teachers(folder, folder, folder, ["faker"])
    assert sorted(labelled) == [f"faker/male/{number}.jpg" for number in range(5)]
    lost = folder / "labels" / "faker-000002.npz"
    with np.load(lost) as shard:
        expected = shard["photo"].tolist()
    lost.unlink()
    labels.run_teachers(folder, folder, folder, ["faker"])
    assert labelled[5:] == expected
