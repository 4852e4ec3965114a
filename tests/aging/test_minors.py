"""No way of asking puts a child's face on an adult's whole photo."""

import numpy as np
import pytest
from typer.testing import CliRunner

import facecore
from facecore import age_study, find_faces
from facecore.aging import ager, minors
from facecore.cli import app
from facecore.photo import load_photo


@pytest.fixture(scope="module")
def adult(example_face):
    return example_face("woman")


@pytest.fixture(scope="module")
def child(example_face):
    return example_face("child")


@pytest.mark.parametrize("slot", ["father", "mother", "others"])
def test_a_child_passed_off_as_an_adult_relative_gives_a_portrait(adult, child, slot):
    relative = child.replace(age=18)
    study = age_study(adult.replace(age=100), 18, influence=1, **{slot: [relative] if slot == "others" else relative})
    assert study.is_portrait
    assert len(study.picture) < 2.1 * adult.frame.scale


def test_an_adult_taken_to_18_again_and_again_never_looks_a_child_in_the_whole_photo(adult):
    face, runs = adult, 0
    while runs < 8 and not (study := age_study(face.replace(age=40), 18)).is_portrait:
        face, runs = find_faces(study.picture)[0], runs + 1
        assert face.age >= 17  # a year's grace, as the finder meshes it afresh
    assert runs > 0


def test_repeated_runs_end_in_a_portrait_before_the_face_looks_like_a_child(adult):
    face = adult
    for _ in range(12):
        if (study := age_study(face.replace(age=0), 2)).is_portrait:
            return
        face = find_faces(study.picture)[0]
        assert face.age >= 17
    pytest.fail("The face never came to look young enough for this to test anything.")


def test_a_timeline_is_a_portrait_throughout_if_any_age_looks_like_a_child(adult, child):
    life = facecore.timeline(adult.replace(age=100), 18, 25, father=child.replace(age=18), influence=1, size=128)
    assert life.is_portrait
    assert len({picture.shape for picture in life.pictures}) == 1


def test_a_timeline_whose_later_age_is_a_portrait_frames_the_earlier_ones_alike(adult, monkeypatch):
    monkeypatch.setattr(ager, "needs_portrait", lambda painter, *_: True)
    wanted = facecore.timeline(adult, 40, 45, size=128)
    monkeypatch.setattr(ager, "needs_portrait", lambda painter, *_: painter.age == 45)
    np.testing.assert_array_equal(facecore.timeline(adult, 40, 45, size=128).pictures, wanted.pictures)


@pytest.mark.parametrize(("said", "years"), [(25, -7), (100, -82), (0, 2)])
def test_repeated_runs_on_a_group_stop_short_of_a_child(adult, said, years):
    face = adult
    for _ in range(4):
        face = find_faces(facecore.reage_group([face.replace(age=said)], years))[0]
        assert face.age >= 17
    assert face.age < adult.age


def test_the_command_line_writes_only_the_portrait(example_paths, tmp_path):
    options = ["--from-age", 100, "--to", 18, "--father", example_paths[4], "--father-age", 18, "--influence", 1]
    arguments = ["age", example_paths[0], *options, "-o", tmp_path / "out.png"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    assert load_photo(tmp_path / "out.png").size < load_photo(example_paths[0]).size


@pytest.mark.parametrize("name", ["woman", "man", "smiling-woman", "young-man", "older-woman"])
def test_forty_to_twenty_five_is_the_whole_photo(example_face, name):
    as_forty = find_faces(facecore.reage(example_face(name), 40))[0].replace(age=40)
    assert not age_study(as_forty, 25).is_portrait


@pytest.mark.parametrize("years", [0.1, 1, 3, 20])
def test_a_child_who_grows_keeps_the_whole_photo(child, years):
    assert not age_study(child, child.age + years).is_portrait


def test_making_an_adult_old_costs_no_estimate(adult, monkeypatch):
    monkeypatch.delattr(minors, "age_and_sex")
    assert not age_study(adult, 70).is_portrait
