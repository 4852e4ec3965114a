from dataclasses import replace
from fractions import Fraction
from itertools import chain, repeat

import numpy as np
import pytest

import facecore
from facecore import FacecoreError
from facecore.aging.options import Options
from facecore.bundle import default_bundle
from facecore.evaluation.video import unexplained_change
from facecore.geometry.box import Box
from facecore.mp4 import Still
from facecore.video.aging import VideoAger
from facecore.video.carrying import KeyFrame, aged_between
from facecore.video.tracking import Sighting
from tests.clips import difference, pictures_in, shot, write_clip


def sighting_in(rgb):
    face = facecore.find_faces(rgb)[0]
    return face, Sighting(Still(rgb, Fraction(0), Fraction(1)), face.landmarks, face.frame)


def test_a_clip_is_aged_as_its_photos_are_but_steadily(tmp_path):
    source, counted = write_clip(tmp_path / "in.mp4", shot("woman", 14)), []
    facecore.reage_video(source, tmp_path / "out.mp4", 70, progress=lambda frames: counted.append(frames) or frames)
    before, after = pictures_in(source), pictures_in(tmp_path / "out.mp4")
    assert len(counted[0]) == len(after) == 14
    first, middle = (facecore.find_faces(before[index])[0] for index in (0, 6))
    as_photo = facecore.reage(middle.replace(age=first.age), 70)
    head = Box.around(middle.landmarks, 20, as_photo.shape).slices  # elsewhere there is only the encoder's noise
    assert difference(after[6][head], as_photo[head]) < 0.45 * difference(before[6][head], as_photo[head])
    assert unexplained_change(*after[6:8], middle) < 1.3 * unexplained_change(*before[6:8], middle)


def test_a_change_is_carried_with_the_head_and_withheld_from_what_comes_in_front():
    [rgb] = shot("woman", 1)
    face, sighting = sighting_in(rgb)
    study = facecore.age_study(face, 75, hairline=0)
    key, moved = KeyFrame.of(sighting, study), np.roll(rgb, 7, axis=1)
    assert difference(aged_between(sighting, [key], [1]), study.picture) < 0.6

    def carried(picture):
        still = replace(sighting.still, rgb=picture)  # its mesh is 2 px off, which the flow has to make up for
        return aged_between(replace(sighting, still=still, landmarks=face.landmarks + np.array([5, 0, 0])), [key], [1])

    assert difference(carried(moved), np.roll(study.picture, 7, axis=1)) < 0.2 * difference(rgb, study.picture)
    x, y = face.frame.outward(np.array([0, -0.65])).astype(int)  # on her hair
    moved[y - 14 : y + 14, x - 20 : x + 20] = (40, 160, 60)
    inside = np.s_[y - 7 : y + 7, x - 12 : x + 12]
    assert difference(carried(moved)[inside], moved[inside]) < 1 < 20 < difference(study.picture[inside], rgb[inside])


def test_between_a_dark_and_a_bright_key_frame_the_change_is_as_bright_as_the_frame():
    [rgb] = shot("woman", 1)
    face, sighting = sighting_in(rgb)
    dark, middle = (replace(sighting, still=replace(sighting.still, rgb=rgb // by)) for by in (8, 2))
    bright = KeyFrame.of(sighting, facecore.age_study(face, 75))
    dim = replace(bright, sighting=dark, paint=np.rint((bright.paint - 128.0) / 8 + 128).astype(np.uint8))
    wanted = aged_between(sighting, [bright], [1]) // 2
    assert difference(aged_between(middle, [dim, bright], [0.5, 0.5]), wanted) < 0.7 * difference(rgb // 2, wanted)


def test_a_protected_area_moves_with_the_head():
    [rgb] = shot("woman", 1)
    face, mask = sighting_in(rgb)[0], np.zeros(rgb.shape[:2], bool)
    x = round(face.frame.origin.real)
    mask[:, x - 35 : x + 5] = True
    ager = VideoAger.of(face, 75, Options(protect=mask), default_bundle())
    moved = np.roll(rgb, 40, axis=1)
    aged = ager.study(sighting_in(moved)[1]).picture
    now, once = (difference(aged[:, left : left + 25], moved[:, left : left + 25]) for left in (x + 12, x - 25))
    assert now == 0 and once > 3


def test_the_chosen_face_of_the_chosen_frame_is_aged_and_nobody_else(tmp_path):
    pair = [np.hstack(both) for both in zip(shot("man", 3, face_px=110), shot("woman", 3, face_px=80), strict=True)]
    source = write_clip(tmp_path / "in.mp4", [np.hstack([rgb, rgb * 0]) for rgb in shot("man", 3)] + pair)
    facecore.reage_video(source, tmp_path / "out.mp4", 75, face=2, at=0.13)
    halves = zip(*(np.split(pictures_in(path), 2, axis=2) for path in (source, tmp_path / "out.mp4")), strict=True)
    left, right = (difference(*half) for half in halves)
    assert max(*left, *right[:3]) < 2.5 and min(right[3:]) > 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"age": 10}, "under 18"),
        ({"frame": "portrait"}, "whole frame"),
        ({"age": 101}, "target age"),
        ({"face": 2}, "no face 2"),
        ({"face": 0}, "by its number"),
        ({"at": 5}, "from 0 to 0.08"),
        ({"target": "out.gif"}, r"ends in \.mp4"),
        ({"target": "in.mp4"}, "never replaced"),
        ({"protect": np.ones((4, 4))}, "shape"),
    ],
)
def test_what_cannot_be_made_is_refused_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    content = (source := write_clip(tmp_path / "in.mp4", shot("woman", 2))).read_bytes()
    with pytest.raises(FacecoreError, match=message):
        facecore.reage_video(source, **{"target": "out.mp4", "age": 70, **arguments})
    assert list(tmp_path.iterdir()) == [source] and source.read_bytes() == content


def test_a_later_frame_that_looks_under_18_refuses_the_whole_video(tmp_path, monkeypatch):
    verdicts = chain([False, False], repeat(True))
    monkeypatch.setattr("facecore.aging.ager.needs_portrait", lambda *_: next(verdicts))
    source = write_clip(tmp_path / "in.mp4", shot("woman", 3))
    with pytest.raises(FacecoreError, match=r"under 18 at 0\.1 s"):
        facecore.reage_video(source, tmp_path / "out.mp4", 20)
    assert list(tmp_path.iterdir()) == [source]


def test_a_clip_without_a_face_says_so(tmp_path):
    with pytest.raises(FacecoreError, match="No human face was found in this video"):
        facecore.reage_video(write_clip(tmp_path / "a.mp4", [np.zeros((16, 16, 3), np.uint8)]), tmp_path / "b.mp4", 70)
