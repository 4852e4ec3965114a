import csv
import dataclasses
import io
import weakref
from pathlib import PurePath

import cv2
import numpy as np
import pytest

import facecore
from facecore import FacecoreError, Gallery
from facecore.recognition.entry import Entry
from facecore.recognition.intake import Intake
from facecore.recognition.names import checked_name, name_from_path
from facecore.recognition.options import STRICTNESSES
from facecore.recognition.table import as_csv, rows_of
from facecore.recognition.thresholds import Limits, Thresholds
from facecore.ui.gallery.html import BEYOND_THE_PHOTO, people_strip, thumbnail


def test_an_empty_gallery_matches_nobody(demo):
    assert Gallery().identify(demo("A_turned")[0]) == []


@pytest.mark.parametrize("letter", "ABCE")
def test_the_offline_default_accepts_a_turned_face(gallery, demo, letter):
    best, *rest = gallery.identify(demo(f"{letter}_turned")[0])
    assert (gallery.method, best.name, best.accepted) == ("learnt", letter, True)
    assert len(rest) == 4 and best.score >= best.threshold > rest[0].score > rest[-1].score


@pytest.mark.parametrize("method", ["learnt", "mrh", "pca"])
def test_strangers_get_no_match(gallery, demo, astronaut, method):
    for stranger in (demo("stranger")[0], facecore.find_faces(astronaut)[0]):
        assert not any(match.accepted for match in gallery.using(method).identify(stranger))


@pytest.mark.parametrize(("letter", "side"), [("A", "left"), ("B", "right")])
def test_mrh_matches_a_turned_face_by_the_view_on_its_side(gallery, demo, letter, side):
    probe = demo(f"{letter}_turned")[0]
    best, frontal = gallery.using("mrh").identify(probe)[0], gallery.using("mrh", views=False).identify(probe)[0]
    assert best.name == letter and best.view.endswith(side) and best.score > frontal.score
    assert frontal.view == "as enrolled"
    assert np.sign(facecore.find_faces(best.picture())[0].yaw) == np.sign(probe.yaw)


@pytest.mark.parametrize("yaw", [20, 28])
def test_a_slight_turn_earns_no_allowance_for_crossed_poses(gallery, demo, yaw):
    """The thresholds were fitted to the mesh's angles, in which a true 28° is still under 25°."""
    probe = demo("stranger")[0]
    front, turned = (gallery.identify(dataclasses.replace(probe, yaw=angle))[0].score for angle in (0, yaw))
    assert turned <= front


def test_a_probe_at_40_degrees_is_compared_with_the_views_on_either_side_of_it(gallery, demo):
    probe = dataclasses.replace(facecore.find_faces(facecore.turn(demo("Blend_A")[0], 22.5))[0], yaw=40)
    assert gallery.using("mrh").identify(probe)[0].view == "turned 22.5° right"


def test_an_aged_version_matches_the_older_face(example_face):
    child, gallery = example_face("child").replace(age=7), Gallery(aged=True)
    gallery.enrol("Child", child)
    assert gallery.identify(facecore.find_faces(facecore.reage(child, 60))[0])[0].view == "aged to 60"


def test_a_person_with_two_photos_is_listed_once_by_the_better(gallery, demo):
    probe = demo("A_turned")[0]
    before = gallery.identify(probe)[0]
    assert gallery.enrol("A", probe) and not gallery.enrol("A", probe)
    matches = gallery.identify(probe, top=99)
    assert sorted(match.name for match in matches) == list("ABCDEF") and matches[0].score > before.score


def test_a_larger_gallery_asks_for_a_higher_score_and_accepts_only_its_best(gallery, six, demo):
    before = gallery.identify(demo("Blend_A")[0])[0]
    for copy in range(10):
        for name in six.people:
            gallery.rename(name, f"{name}{copy}")
        gallery.restore(gallery.people | six.people)
    matches = gallery.identify(demo("Blend_A")[0])
    assert matches[0].threshold > before.threshold
    assert [match.accepted for match in matches] == [True, False, False, False, False]


@pytest.mark.parametrize("method", ["learnt", "pca"])
@pytest.mark.parametrize(
    ("named", "possible", "lead", "floor", "answer"),
    [
        (-0.1, -0.2, 99, -99, "A"),
        (0.1, -0.1, 99, -99, "possibly A"),
        (9, 8, 0.9, -99, "possibly A"),
        (9, 8, 1.1, -99, "no match"),
        (9, 8, 0.9, 0, "no match"),
    ],
)
def test_the_three_answers(gallery, demo, monkeypatch, method, named, possible, lead, floor, answer):
    """The limits are given from the best score, and the lead as a share of its gap to the runner-up."""
    gallery, probe = gallery.using(method, views=False), demo("Blend_A")[0]
    best, second = (match.score for match in gallery.identify(probe, top=2))
    limits = Limits(best + named, best + possible, lead * (best - second), best + floor * best)
    monkeypatch.setattr(Thresholds, "at", lambda *_: limits)
    [match] = gallery.identify(probe, top=1)
    assert (match.answer, match.accepted, match.possible) == (answer, answer == "A", answer == "possibly A")


def test_strictness_moves_the_threshold_and_not_the_scores(gallery, demo):
    strict, normal, lenient = (gallery.identify(demo("A_turned")[0], 1, level)[0] for level in STRICTNESSES)
    assert strict.threshold > normal.threshold > lenient.threshold and strict.score == lenient.score


def test_one_person_is_named_once_in_a_photo_at_the_more_alike_face(gallery, demo):
    faces = [demo("A_turned")[0], demo("Blend_A")[0], demo("B_turned")[0]]
    results = gallery.identify_all(faces)
    assert [matches[0].answer for matches in results] == ["no match", "A", "B"]
    assert [matches[-1].box for matches in results] == [face.box for face in faces]
    row = rows_of("a.jpg", results)[-1]
    np.testing.assert_allclose([row[side] for side in ("left", "top", "right", "bottom")], faces[-1].box, atol=0.5)


def test_merging_people_and_removing_single_photos(gallery):
    before = gallery.people
    gallery.merge_people("B", into="A")
    assert gallery.people["A"] == before["A"] + before["B"] and "B" not in gallery.people
    gallery.remove("A", photo=1)
    assert gallery.people["A"] == before["B"]
    gallery.remove("A", photo=1)
    assert list(gallery.people) == list("CDEF")
    gallery.restore(before)
    assert list(gallery.people.items()) == list(before.items())


def test_a_photo_is_not_listed_under_a_second_name(gallery, six, demo):
    gallery.rename("A", "Ada")
    assert gallery.merge(six) == 0 and "A" not in gallery.people
    with pytest.raises(FacecoreError, match="already in the gallery, as Ada"):
        Intake(gallery, names_are_typed=True).enrol_face("a.jpg", "Bea", demo("Blend_A")[0])


def test_a_tight_crops_thumbnail_does_not_repeat_its_edge(demo, tmp_path):
    left, top, right, bottom = map(round, (face := demo("Blend_A")[0]).box)
    tight = face.photo[top:bottom, left:right].copy()
    tight[:, :2] = 0, 255, 0
    (gallery := Gallery()).enrol("A", facecore.find_faces(tight)[0])
    gallery.save(tmp_path / "g")
    [entry] = Gallery.load(tmp_path / "g").people["A"]
    shown, stored = thumbnail(entry, "as enrolled"), entry.picture("as enrolled")
    green = [np.mean(picture[..., 1] > picture[..., 0] + 100.0) for picture in (shown, stored)]
    assert green[0] < 0.03 < 0.2 < green[1] and np.mean(shown == BEYOND_THE_PHOTO) < 0.4


def test_renaming_and_removing(gallery, demo):
    gallery.rename("A", "李")
    assert gallery.identify(demo("A_turned")[0])[0].name == "李"
    with pytest.raises(FacecoreError, match="already called"):
        gallery.rename("B", "李")
    gallery.remove("李")
    assert list(gallery.people) == list("BCDEF")
    assert not gallery.identify(demo("A_turned")[0])[0].accepted


def test_a_full_gallery_takes_no_part_of_a_merge_but_takes_more_photos(six, demo):
    small = Gallery(most_people=1)
    small.enrol("A", demo("A_turned")[0])
    with pytest.raises(FacecoreError, match="at most 1 people"):
        small.merge(six)
    assert len(small.people["A"]) == 1
    assert small.enrol("A", demo("Blend_A")[0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda gallery, face: Gallery("eigen"), "one of"),
        (lambda gallery, face: Gallery(views="yes"), "True or False"),
        (lambda gallery, face: gallery.enrol(" \u200b", face), "a name"),
        (lambda gallery, face: gallery.enrol("a\0b", face), "not text"),
        (lambda gallery, face: gallery.enrol("a" * 81, face), "at most 80"),
        (lambda gallery, face: gallery.enrol("G", face.photo), "find_faces"),
        (lambda gallery, face: gallery.enrol("G", dataclasses.replace(face, yaw=70)), "turned too far"),
        (lambda gallery, face: gallery.identify(face, top=0), "from 1"),
        (lambda gallery, face: gallery.remove("G"), "Nobody"),
        (lambda gallery, face: gallery.remove("A", 2), "no photo 2"),
        (lambda gallery, face: gallery.merge_people("A", "A"), "someone else"),
        (lambda gallery, face: gallery.merge_people("A", "G"), "Nobody"),
        (lambda gallery, face: gallery.identify(face, strictness="harsh"), "one of strict"),
    ],
)
def test_a_mistake_is_named(gallery, demo, call, cause):
    with pytest.raises(FacecoreError, match=cause):
        call(gallery, demo("Blend_A")[0])


def test_a_batch_skips_what_could_enrol_the_wrong_face(gallery, demo):
    tiny = cv2.resize(demo("Blend_A")[0].photo, (56, 56), interpolation=cv2.INTER_AREA)
    for photo, cause in (demo("group")[0].photo, "3 faces"), (tiny, "too small"):
        with pytest.raises(FacecoreError, match=cause):
            Intake(gallery, names_are_typed=True).enrol("a.jpg", "G", photo)
    assert len(gallery) == 6


def test_two_spellings_of_a_name_are_one():
    assert checked_name(" Zoe\u0308 \t B") == "Zoë B"


@pytest.mark.parametrize(
    ("folder", "inside", "name"),
    [
        ("", "Blend_A.jpg", "Blend A"),
        ("", "IMG_1.jpg", "IMG 1"),
        ("album", "A (2).jpg", "A"),
        ("album", "Picasso.jpg", "Picasso"),
        ("album", "李/1.jpg", "李"),
        ("album", "1042/front.jpg", "1042"),
        ("album", "A/2019/1.jpg", "A"),
        ("album", "A/trip/beach.jpg", "A"),
        ("album", "2019/05/A/1.jpg", "A"),
        ("album", "2019-05-01/A.jpg", "A"),
        ("A", "01.jpg", "A"),
        ("A", "2019/IMG_0042 (2).HEIC", "A"),
        ("/album/A/2019", "PXL_20190501_120000.MP.jpg", "A"),
    ],
)
def test_a_photos_place_names_its_person(folder, inside, name):
    assert name_from_path(PurePath(inside), PurePath(folder)) == name


def test_merging_says_when_one_name_covers_two_people(gallery, demo, astronaut):
    other = Gallery()
    other.enrol("A", demo("A_turned")[0])
    other.enrol("C", facecore.find_faces(astronaut)[0])
    intake = Intake(gallery, names_are_typed=True)
    assert intake.merge("A photo", other) == 2
    [doubt] = intake.doubts
    assert "added to C, but looks like someone else" in doubt


@pytest.mark.parametrize(("name", "cell"), [('लता, "x"', 'लता, "x"'), ("=1+1", "'=1+1"), ("@a", "'@a")])
def test_a_name_stays_text_in_csv(gallery, demo, name, cell):
    gallery.rename("A", name)
    content = as_csv(rows_of("a.jpg", [gallery.identify(demo("A_turned")[0], top=6)]))
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert (rows[0]["name"], rows[0]["accepted"]) == (cell, "True")
    assert float(rows[-1]["score"]) < 0


def test_a_thumbnail_is_drawn_once_and_goes_with_its_photo(demo, monkeypatch):
    gallery = Gallery()
    gallery.enrol("A", demo("Blend_A")[0])
    strip, photo = people_strip(gallery.people), weakref.ref(gallery.people["A"][0])
    monkeypatch.delattr(Entry, "picture")
    assert people_strip(gallery.people) == strip
    gallery.remove("A")
    assert photo() is None
