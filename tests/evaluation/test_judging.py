import random
from pathlib import Path
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

import facecore
from facecore import FacecoreError
from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.evaluation import user_studies
from facecore.evaluation.album import GONE, MOST_FACE_PX, take_in
from facecore.evaluation.contact import CELL, contact_rows
from facecore.evaluation.user_studies import BEST, REASONABLE, SIMILAR, Score, Trial, UserStudy, new_study
from facecore.photo import load_photo


@pytest.fixture(scope="module")
def photos(example_paths, tmp_path_factory):
    folder = tmp_path_factory.mktemp("album")
    return [take_in(name, example_paths[i], folder)._replace(age=age) for name, i, age in (("a", 0, 25), ("b", 5, 70))]


def apart(one, other):
    return cv2.absdiff(one, other).mean()


def trial_of(*methods):
    return Trial("a", 20, 60, Path(), dict.fromkeys(methods, Path()))


def test_only_the_head_of_a_large_photo_is_kept(example_paths, tmp_path):
    large = np.pad(cv2.resize(load_photo(example_paths[0]), (1600, 1600)), ((0, 0), (1500, 0), (0, 0)))
    face = take_in("large", large, tmp_path).face()
    assert face.frame.scale == pytest.approx(MOST_FACE_PX, rel=0.05)
    assert max(face.photo.shape) < 3.3 * MOST_FACE_PX


def test_a_sheet_carries_on_past_a_photo_that_is_gone(photos):
    gone = photos[1]._replace(file="nowhere.jpg")
    [(photo, row)], problems, _ = contact_rows([gone, photos[0]], [25, 70], ["full"], [30])
    taken, same, older, turned = np.hsplit(row[: CELL.side_px], 4)
    assert (photo, problems) == (photos[0], [("b", GONE)])
    assert apart(taken, same) < 1
    assert apart(taken, older) > 3
    assert facecore.find_faces(turned)[0].yaw > 15


def test_a_photo_whose_turn_fails_keeps_its_row_and_is_not_called_skipped(photos, monkeypatch):
    monkeypatch.setattr("facecore.evaluation.contact.view", Mock(side_effect=facecore.FacecoreError("Too far.")))
    rows, skipped, blanks = contact_rows(photos[:1], [], [], [30])
    assert (len(rows), skipped, blanks) == (1, [], [("a", "Too far.")])


@pytest.mark.parametrize("target", [8, 70])
def test_a_trial_shows_each_method_under_its_own_key_and_framed_alike(photos, tmp_path, target):
    [trial] = new_study(BEST, photos[:1], [target], False, tmp_path)[0].trials
    wanted = facecore.compare(photos[0].face(), target).pictures
    for method, path in trial.pictures.items():
        assert min(wanted, key=lambda title: apart(wanted[title], load_photo(path))) == METHOD_TITLES[method]
    assert apart(wanted["Input"], load_photo(trial.reference)) < 2


def test_no_method_keeps_to_a_place(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(user_studies, "age_study", lambda *_, **__: None)
    monkeypatch.setattr(user_studies, "aligned", lambda *_: np.zeros((8, 8, 3), np.uint8))
    monkeypatch.setattr(user_studies, "random", random.Random(0))
    choices, ratings = (new_study(k, photos[:1], range(30, 70), False, tmp_path)[0].trials for k in (BEST, REASONABLE))
    assert len({tuple(trial.pictures) for trial in choices}) == 6
    assert len({(trial.target, *trial.pictures) for trial in ratings}) == len(ratings) == 120
    assert len({trial.target for trial in ratings[:12]}) > 4


def test_likeness_is_judged_against_the_later_photo_at_its_age(photos, tmp_path):
    young, old = photos
    with pytest.raises(FacecoreError, match="real later photo"):
        new_study(SIMILAR, photos, [40], True, tmp_path)
    paired = [young._replace(later=old.id), old._replace(later=young.id)]
    study, [(name, why)] = new_study(SIMILAR, paired, [40], True, tmp_path)
    assert (name, "not past 70" in why) == ("b", True)
    assert [(trial.photo, trial.target) for trial in study.trials] == [("a", 70)] * 3
    real = load_photo(study.trials[0].reference)
    assert apart(real[..., 0], cv2.cvtColor(facecore.compare(old.face(), 70).pictures["Input"], cv2.COLOR_RGB2GRAY)) < 2
    assert all(np.ptp(load_photo(path), axis=2).max() == 0 for t in study.trials for path in t.pictures.values())


def test_grades_are_averaged_by_method():
    study = UserStudy(REASONABLE, True, tuple(map(trial_of, ("full", "ages", "full", "guided"))))
    study = study.answered(9).answered(2).answered(1).undone().answered(5).ended()
    assert study.current is None
    assert study.scores() == {"ages": Score(2, None, 1), "full": Score(7, pytest.approx(8**0.5), 2)}


def test_a_choice_counts_for_the_method_in_that_place():
    study = UserStudy(BEST, True, (trial_of("full", "ages", "guided"), trial_of("guided", "ages", "full")))
    with pytest.raises(FacecoreError, match="from 1 to 3"):
        study.answered(4)
    scores = study.answered(1).answered(3).scores()
    assert {method: score.value for method, score in scores.items()} == {"ages": 0, "guided": 0, "full": 100}
