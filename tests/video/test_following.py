"""Who is followed, frame by frame."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

import facecore
from facecore.bundle import default_bundle
from facecore.mp4 import Still
from facecore.video import tracking
from facecore.video.clip import Clip
from facecore.video.person import Person, preview_of
from facecore.video.tracking import Tracker
from tests.clips import shot, write_clip

WALL = np.full_like(shot("woman", 1)[0], 180)


def stills(pictures):
    return (Still(rgb, Fraction(index, 25), Fraction(1, 25)) for index, rgb in enumerate(pictures))


def tracker_of(picture, number=0):
    return Tracker(Person(facecore.find_faces(picture)[number], default_bundle()), default_bundle())


def followed(pictures, chosen_in):
    """Return x for each frame in which the person was seen, and a dot for the others."""
    sightings = list(tracker_of(pictures[chosen_in]).follow(stills(pictures)))
    assert all(one.still.rgb is rgb for one, rgb in zip(sightings, pictures, strict=True))
    return "".join("." if one.landmarks is None else "x" for one in sightings)


def test_cuts_to_a_stranger_in_the_same_place_and_to_nobody_are_followed_to_the_frame():
    hers, mirrored = shot("woman", 4), [rgb[:, ::-1].copy() for rgb in shot("woman", 3, face_px=80)]
    pictures = [*shot("man", 2), *hers, *shot("smiling-woman", 3), *mirrored, *[WALL] * 4, *hers[:2]]
    assert followed(pictures, chosen_in=2) == "..xxxx...xxx....xx"


def test_the_chosen_frame_is_never_skipped_however_short_its_shot():
    assert followed([WALL, *shot("woman", 2), *[WALL] * 4], chosen_in=2) == ".xx...."


def test_waiting_for_a_good_view_does_not_choose_someone_else(tmp_path):
    [hers], [his] = shot("woman", 1), shot("man", 1)
    clip = write_clip(tmp_path / "a.mp4", [hers // 5, his, hers, hers], starts_ms=[0, 300, 600, 1000])
    assert preview_of(Clip.open(clip), default_bundle()).seconds == 0.6


def test_a_slow_dissolve_does_not_lead_to_the_stranger():
    shares = np.linspace(-0.1, 1.4, 30).clip(0, 1)
    pairs = zip(shot("woman", 30), shot("man", 30), shares, strict=True)
    marks = followed([cv2.addWeighted(hers, 1 - share, his, share, 0) for hers, his, share in pairs], chosen_in=0)
    assert marks.startswith("x" * 6) and marks.endswith("." * 8)


def test_a_person_who_leaves_is_not_mistaken_for_the_one_who_stays_and_is_met_again():
    [hers], [his] = shot("woman", 1), shot("man", 1)
    scene = np.hstack([hers, his, WALL])
    shifts = [*range(0, 225, 16), *range(224, -1, -16)]
    sightings = list(tracker_of(hers).follow(stills(scene[:, shift : shift + 512].copy() for shift in shifts)))
    start = sightings[0].frame.origin.real
    for sighting, shift in zip(sightings, shifts, strict=True):
        if start - shift > 30:
            assert sighting.frame.origin.real == pytest.approx(start - shift, abs=4) and sighting.strength == 1
        assert sighting.landmarks is None or sighting.frame.origin.real < start - shift + 60
    assert sightings[len(shifts) // 2].landmarks is None


def test_few_frames_are_held_however_long_nobody_is_seen(monkeypatch):
    monkeypatch.setattr(tracking, "LOOK_BACK_FRAMES", 4)
    source = iter([WALL] * 100)
    next(tracker_of(shot("woman", 1)[0]).follow(stills(source)))
    assert len(list(source)) == 95
