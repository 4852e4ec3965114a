import numpy as np
import pytest

from facecore import FacecoreError
from facecore.training import datasets


@pytest.fixture
def folder(tmp_path):
    def make(*photos, **tables):
        for name, text in (dict.fromkeys(photos, "") | tables).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path

    return make


def test_a_missing_set_is_named(tmp_path):
    with pytest.raises(FacecoreError, match="has no utkface"):
        datasets.utkface(tmp_path)


def test_london_trains_on_odd_numbers_only(folder):
    table = "face_id,face_age,face_gender,face_eth\n001,24,female,white\n002,NA,male,black\n"
    data = folder("london/front/001_03.jpg", "london/front/002_03.jpg", **{"london/london_info.csv": table})
    assert [(r.person, r.ages) for r in datasets.london(data)] == [("001", (24, 24))]
    assert [(r.person, r.ages) for r in datasets.london(data, "test")] == [("002", None)]


def test_pointing_holds_out_people_11_to_15_and_its_pan_is_minus_our_yaw(folder):
    data = folder("pointing04/Person10/person10123-30+45.jpg", "pointing04/Person11/person11146+0-15.jpg")
    assert [(r.person, r.yaw, r.pitch) for r in datasets.pointing04(data)] == [("10", -45, -30)]
    assert [(r.person, r.yaw) for r in datasets.pointing04(data, "test")] == [("11", 15)]


def test_utkface_skips_malformed_names_and_its_sex_0_is_male(folder):
    data = folder("utkface/110_1_0_2017.jpg", "utkface/25_0_3_2017.jpg", "utkface/61_3_2017.jpg")
    assert [(r.age, r.sex) for r in datasets.utkface(data)] == [(100, "female"), (25, "male")]


def test_fairface_reads_age_bands_of_the_photos_at_hand(folder):
    rows = [
        "file,age,gender,race",
        "train/1.jpg,more than 70,Male,A",
        "train/2.jpg,0-2,Male,A",
        "val/1.jpg,3-9,Female,B",
    ]
    data = folder("fairface/train/1.jpg", "fairface/val/1.jpg", **{"fairface_labels.csv": "\n".join(rows)})
    assert [(r.ages, r.sex) for r in datasets.fairface(data)] == [((70, 90), "male")]
    assert [(r.ages, r.sex) for r in datasets.fairface(data, "test")] == [((3, 9), "female")]


def test_lfw_splits_by_person(folder):
    data = folder(*(f"lfw/P{person}/P{person}_000{photo}.jpg" for person in range(30) for photo in (1, 2)))
    train, test = ({r.person for r in datasets.lfw(data, split)} for split in ("train", "test"))
    assert not train & test
    assert len(train) == 30 - len(test) > len(test) > 0


def test_fgnet_points_are_found_under_a_lower_case_name(folder):
    tables = {
        "fgnet/sex.csv": "subject,sex\n001,F",
        "fgnet/points/001a02.pts": "version: 1\nn_points: 2\n{\n1 2\n3 4\n}",
    }
    data = folder("fgnet/images/001A02.JPG", **tables)
    (record,) = datasets.fgnet(data)
    assert (record.age, record.sex) == (2, "female")
    np.testing.assert_array_equal(datasets.manual_points(data, record), [[1, 2], [3, 4]])
