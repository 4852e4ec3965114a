"""Files that release 0.1.0 wrote must always open whole. Never write these two again with later code."""

import json
import math
import zipfile
from pathlib import Path

import pytest

from facecore import Gallery, find_faces
from facecore.bundle import ASSETS
from facecore.evaluation.results import read, record

GALLERY, RESULTS = Path(__file__).parent / "0.1.0.gallery", Path(__file__).parent / "0.1.0-results.json"


@pytest.mark.parametrize("saved_again", [False, True])
def test_the_gallery_keeps_its_people_photos_and_settings(tmp_path, saved_again):
    gallery = Gallery.load(GALLERY)
    if saved_again:
        gallery.save(tmp_path / "again")
        gallery = Gallery.load(tmp_path / "again")
    with zipfile.ZipFile(GALLERY) as archive:
        photos, crops = json.loads(archive.read("gallery.json"))["photos"], archive.read("crops.bin")
    held = [(name, entry) for name, entries in gallery.people.items() for entry in entries]
    assert [name for name, _ in held] == ["Łucja", "Łucja", "李 B"] and gallery.aged
    assert [(entry.age, entry.sex, entry.yaw) for _, entry in held] == [(p["age"], p["sex"], p["yaw"]) for p in photos]
    assert b"".join(entry.jpeg for _, entry in held) == crops


def test_the_gallery_still_recognises_its_people():
    best = Gallery.load(GALLERY).identify(find_faces(ASSETS / "demo" / "probes" / "2-Blend_B_turned.jpg")[0])[0]
    assert (best.name, best.accepted) == ("李 B", True)


def test_the_results_keep_every_field_when_a_section_is_added(tmp_path):
    (path := tmp_path / "results.json").write_bytes(RESULTS.read_bytes())
    assert math.isnan(read(path).sections["no cases"].figures[0].value)
    record(path, "new", "command", [])
    stored, kept = (json.loads(file.read_bytes())["sections"] for file in (RESULTS, path))
    assert {name: kept[name] for name in stored} == stored
