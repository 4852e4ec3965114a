import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from facecore import Gallery
from facecore.bundle import ASSETS
from facecore.cli import app
from facecore.cli import gallery as gallery_cli

PEOPLE, PROBES = ASSETS / "demo" / "people", ASSETS / "demo" / "probes"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, ["gallery", *map(str, arguments)])


def test_add_names_people_by_subfolder_or_file_and_lists_what_it_skipped(run):
    Path("album/李").mkdir(parents=True)
    shutil.copy(PEOPLE / "Blend_A.jpg", "album/李/1.jpg")
    shutil.copy(PEOPLE / "Blend_B.jpg", "album")
    Path("album/broken.jpg").touch()
    added = run("add", "g", "album")
    assert added.exit_code == 1 and "broken.jpg: This file is empty" in added.stderr
    assert run("add", "g", PROBES / "1-Blend_A_turned.jpg", "--name", "李", "--method", "pca").exit_code == 0
    run("rename", "g", "Blend B", "B")
    assert run("list", "g").stdout.splitlines() == ["1\tB", "2\t李"]
    run("remove", "g", "B")
    assert (list(Gallery.load("g").people), Gallery.load("g").method) == (["李"], "pca")


def test_two_people_whose_files_have_one_name_are_never_merged(run):
    for letter in "AB":
        Path("album", letter).mkdir(parents=True)
        shutil.copy(PEOPLE / f"Blend_{letter}.jpg", f"album/{letter}/1.jpg")
    for expanded in (["album/A/1.jpg", "album/B/1.jpg"], ["album/A", "album/B"]):
        assert "would both be enrolled as 1" in str(run("add", "g", *expanded).exception)
    assert run("add", "g", "album/**/*.jpg").exit_code == 0
    assert list(Gallery.load("g").people) == ["A", "B"]


def test_other_settings_keep_a_saved_sface_without_downloading_it(run, gallery):
    gallery.settings = gallery.settings.model_copy(update={"method": "sface"})
    gallery.save("g")
    assert run("add", "g", PROBES / "1-Blend_A_turned.jpg", "--name", "A", "--no-views").exit_code == 0
    saved = Gallery.load("g").settings
    assert (saved.method, saved.views) == ("sface", False)


def test_identify_labels_every_face_and_overwrites_nothing(run, gallery):
    gallery.save("g")
    arguments = "identify", "g", PROBES / "6-A_group.jpg", "--top", 2, "--csv", "out.csv"
    verdicts = [line.split(": ")[-1] for line in run(*arguments).stdout.splitlines() if ", face " in line]
    assert sorted(verdicts) == ["D", "F", "no match"]
    assert len(Path("out.csv").read_bytes().splitlines()) == 1 + 3 * 2
    assert "already exists" in str(run(*arguments).exception)


def test_add_leaves_a_foreign_file_alone(run):
    shutil.copy(PEOPLE / "Blend_A.jpg", "me.jpg")
    assert "not a facecore gallery" in str(run("add", "me.jpg", PEOPLE).exception)
    assert Path("me.jpg").read_bytes() == (PEOPLE / "Blend_A.jpg").read_bytes()


def test_two_adds_at_once_both_land(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda letter: gallery_cli.add(tmp_path / "g", [str(PEOPLE / f"Blend_{letter}.jpg")]), "AB"))
    assert sorted(Gallery.load(tmp_path / "g").people) == ["Blend A", "Blend B"]
