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
    run("merge", "g", "B", "李")
    run("remove", "g", "李", "--photo", 1)
    assert run("list", "g").stdout.splitlines() == ["2\t李"]
    assert run("add", "g", PEOPLE / "Blend_C.jpg").exit_code == run("remove", "g", "Blend C").exit_code == 0
    assert (list(Gallery.load("g").people), Gallery.load("g").method) == (["李"], "pca")


def lay_out(**letters_by_path):
    for path, letter in letters_by_path.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PROBES / "1-Blend_A_turned.jpg" if letter == "a" else PEOPLE / f"Blend_{letter}.jpg", path)


def photo_counts():
    return {name: len(entries) for name, entries in Gallery.load("g").people.items()}


@pytest.mark.parametrize("given", ["al", "al/**/*.jpg", "al/A al/B", "al/A/2019/1.jpg al/A/02.jpg al/B/2019/1.jpg"])
def test_people_get_the_same_names_however_their_photos_are_given(run, given):
    lay_out(**{"al/A/2019/1.jpg": "A", "al/A/02.jpg": "a", "al/B/2019/1.jpg": "B"})
    assert run("add", "g", *given.split()).exit_code == 0
    assert photo_counts() == {"A": 2, "B": 1}


def test_a_file_that_is_no_photo_is_listed_and_is_no_failure(run):
    lay_out(**{"al/A/1.jpg": "A", "al/B/1.raw": "B"})
    added = run("add", "g", "al")
    assert added.exit_code == 0 and f"Skipped {Path('al/B/1.raw')}" in added.stderr


def test_two_people_whose_files_have_one_name_are_never_merged(run):
    lay_out(**{"A/front.jpg": "A", "B/front.jpg": "B"})
    for expanded in (["A/front.jpg", "B/front.jpg"], ["A", "B"]):
        assert "would both be enrolled as front" in str(run("add", "g", *expanded).exception)


@pytest.mark.parametrize("method", ["learnt", "pca"])
def test_a_stranger_joins_a_name_only_if_it_was_typed_and_is_then_pointed_out(run, method):
    lay_out(**{"Team/Sales/C.jpg": "C", "Team/Sales/D.jpg": "D"})
    added = run("add", "g", "Team", "--method", method)
    assert added.exit_code == 1 and "D.jpg: This looks like someone other than" in added.stderr
    assert photo_counts() == {"Sales": 1}
    added = run("add", "g", "Team/Sales/D.jpg", "--name", "Sales")
    assert added.exit_code == 0 and "looks like someone else" in added.stderr
    assert photo_counts() == {"Sales": 2}


def test_a_csv_replaces_only_an_earlier_one(run, gallery):
    gallery.save("g")
    lay_out(**{"a.jpg": "A"})
    Path("staff.csv").write_text("name,phone")
    for name in ("g", "a.jpg", "staff.csv"):
        before = Path(name).read_bytes()
        assert "never replaced" in str(run("identify", "g", "a.jpg", "--csv", name, "--overwrite").exception)
        assert Path(name).read_bytes() == before
    Path("out.csv").write_text("photo,face,rank,name,score,threshold,accepted,view\r\n", "utf-8-sig")  # as 0.1.0's
    for top in (1, 2):
        run("identify", "g", "a.jpg", "--top", top, "--csv", "out.csv", "--overwrite")
        assert len(Path("out.csv").read_bytes().splitlines()) == 1 + top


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
    normal, strict = (run(*arguments[:3], "--strictness", level).stdout for level in ("normal", "strict"))
    assert "threshold" in strict and strict != normal
    assert "already exists" in str(run(*arguments).exception)


def test_add_leaves_a_foreign_file_alone(run):
    shutil.copy(PEOPLE / "Blend_A.jpg", "me.jpg")
    assert "not a facecore gallery" in str(run("add", "me.jpg", PEOPLE).exception)
    assert Path("me.jpg").read_bytes() == (PEOPLE / "Blend_A.jpg").read_bytes()


def test_two_adds_at_once_both_land(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda letter: gallery_cli.add(tmp_path / "g", [str(PEOPLE / f"Blend_{letter}.jpg")]), "AB"))
    assert sorted(Gallery.load(tmp_path / "g").people) == ["Blend A", "Blend B"]
