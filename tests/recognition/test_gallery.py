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
from facecore.recognition.table import as_csv, rows_of
from facecore.ui.gallery.html import people_strip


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
        gallery.merge(six)
    matches = gallery.identify(demo("Blend_A")[0])
    assert matches[0].threshold > before.threshold
    assert [match.accepted for match in matches] == [True, False, False, False, False]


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


def test_merging_says_when_one_name_covers_two_people(gallery, demo):
    other = Gallery()
    other.enrol("A", demo("A_turned")[0])
    other.enrol("C", demo("Blend_D")[0])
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
    strip, photo = people_strip(gallery.people, unsaved=False), weakref.ref(gallery.people["A"][0])
    monkeypatch.delattr(Entry, "picture")
    assert people_strip(gallery.people, unsaved=False) == strip
    gallery.remove("A")
    assert photo() is None
