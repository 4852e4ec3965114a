"""Make the data folder's tables that no publisher supplies. Whatever they say of a photo is model-labelled."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2

from facecore.bundle import Bundle
from facecore.face.finder import faces_in
from facecore.files import write_whole
from facecore.photo import load_photo
from facecore.training.datasets import OFFICIALS_AGE_SLACK, matching_files, read_table

Rows = list[dict[str, str]]

YUNET = "face_detection_yunet_2023mar.onnx"
SCAN_PX = 400
ANIMAL_CLASSES = "n01440764", "n02655020"  # ImageNet's first and last, by WordNet id
# YuNet's least score for a human face. It half takes dogs and monkeys for one, and they are the best negatives.
HUMAN_SCORE, HUMAN_SCORE_AMONG_ANIMALS = 0.5, 0.85
TEST_SCENE_EVERY = 4


def make_tables(data: Path, models: Path, bundle: Bundle) -> None:
    """Write each table that the data folder lacks, and leave those that it has."""
    makers: dict[str, Callable[[], Rows]] = {
        "fairface_labels.csv": lambda: _fairface_labels(data),
        "officials/labels.csv": lambda: _officials_labels(data, bundle),
        "fgnet/sex.csv": lambda: _fgnet_sexes(data, bundle),
        "faceless_scenes.csv": lambda: _faceless_scenes(data, models),
    }
    for name, make in makers.items():
        if not (data / name).exists():
            rows = make()
            writer = csv.DictWriter(text := io.StringIO(), list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
            write_whole(data / name, text.getvalue().encode())


def _fairface_labels(data: Path) -> Rows:
    return [row for split in ("train", "val") for row in read_table(data, f"fairface/fairface_label_{split}.csv")]


def _officials_labels(data: Path, bundle: Bundle) -> Rows:
    return [
        {"file": file.name, "age_at_most": f"{face.age + OFFICIALS_AGE_SLACK / 2:.0f}", "sex": face.sex}
        for file in matching_files(data, "officials/*.jpg")
        for face in faces_in(load_photo(data / file), bundle)[:1]
    ]


def _fgnet_sexes(data: Path, bundle: Bundle) -> Rows:
    """Each photo of a person votes with the weight of its age, since a small child's face says little."""
    female_votes: dict[str, int] = defaultdict(int)
    for file in matching_files(data, "fgnet/images/*.JPG"):
        sex = [face.sex for face in faces_in(load_photo(data / file), bundle)[:1]]
        female_votes[file.name[:3]] += (1 + int(file.name[4:6])) * (sex.count("female") - sex.count("male"))
    return [{"subject": subject, "sex": "F" if votes > 0 else "M"} for subject, votes in female_votes.items()]


def _faceless_scenes(data: Path, models: Path) -> Rows:
    """YuNet chooses them: scenes chosen by our own finder could not show its false faces."""
    yunet, faceless = cv2.FaceDetectorYN.create(str(models / YUNET), "", (SCAN_PX, SCAN_PX)), []
    for file in matching_files(data, "scenes/*.JPEG"):
        bgr = cv2.cvtColor(load_photo(data / file), cv2.COLOR_RGB2BGR)
        zoom = min(1.0, SCAN_PX / max(bgr.shape))
        small = cv2.resize(bgr, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        animal = ANIMAL_CLASSES[0] <= file.name.partition("_")[0] <= ANIMAL_CLASSES[1]
        yunet.setScoreThreshold(HUMAN_SCORE_AMONG_ANIMALS if animal else HUMAN_SCORE)
        yunet.setInputSize((small.shape[1], small.shape[0]))
        if yunet.detect(small)[1] is None:
            faceless.append(file.name)
    return [{"file": name, "split": "train" if i % TEST_SCENE_EVERY else "test"} for i, name in enumerate(faceless)]
