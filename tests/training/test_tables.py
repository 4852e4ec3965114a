import shutil

import pytest

from facecore import FacecoreError
from facecore.bundle import ASSETS, default_bundle
from facecore.training import datasets, tables

PHOTOS = {
    "officials/001.jpg": "6-older-woman",
    "officials/003.jpg": "2-man",
    "fgnet/images/001A02.JPG": "1-woman",
    "fgnet/images/001A03.JPG": "1-woman",
    "fgnet/images/001A30.JPG": "2-man",
    "fgnet/images/002A20.JPG": "1-woman",
    "fairface/train/1.jpg": "2-man",
    "fairface/val/1.jpg": "1-woman",
}


@pytest.fixture
def data(tmp_path):
    for file, example in PHOTOS.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ASSETS / "examples" / f"{example}.jpg", tmp_path / file)
    for split, sex in (("train", "Male"), ("val", "Female")):
        table = f"file,age,gender,race\n{split}/1.jpg,20-29,{sex},A\n"
        (tmp_path / "fairface" / f"fairface_label_{split}.csv").write_text(table)
    (tmp_path / "faceless_scenes.csv").write_text("file,split\nmine.JPEG,train\n")
    return tmp_path


def test_the_readers_read_the_tables_made_and_a_table_at_hand_is_kept(data):
    tables.make_tables(data, data, default_bundle())
    assert [r.sex for split in ("train", "test") for r in datasets.fairface(data, split)] == ["male", "female"]
    assert [(r.sex, r.age > 60) for r in datasets.officials(data)] == [("female", True), ("male", False)]
    assert {r.person: r.sex for r in datasets.fgnet(data)} == {"001": "male", "002": "female"}
    assert [r.file for r in datasets.faceless_scenes(data)] == ["scenes/mine.JPEG"]


def test_a_table_whose_source_is_missing_is_not_written(data):
    (data / "fairface" / "fairface_label_val.csv").unlink()
    with pytest.raises(FacecoreError, match="fairface_label_val"):
        tables.make_tables(data, data, default_bundle())
    assert not (data / "fairface_labels.csv").exists()
