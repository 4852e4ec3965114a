"""Which files a batch reads, where it writes, and what it never replaces."""

import io
import os
import sys
from pathlib import Path

import pytest
import typer
from PIL import Image

from facecore import FacecoreError
from facecore.cli import main
from facecore.cli.batch import edit_files
from facecore.cli.inputs import find_inputs
from facecore.marks import marked_origin
from facecore.photo import load_photo, save_photo


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def camera_photo(name, level=100):
    """A photo that facecore did not write, and that is known by its level of grey."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (64, 64), (level,) * 3).save(name)


def copy(content, path, origin):
    save_photo(load_photo(content), path, origin=origin)


def copied(*arguments, out="out", overwrite=False, write=copy):
    return edit_files(list(arguments), out, write, tag="age70", overwrite=overwrite)


def levels(folder="out"):
    return {path.name: round(load_photo(path).mean(), -1) for path in Path(folder).iterdir()}


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    ("first", "second"), [("b/IMG.jpg", "b/IMG.heic"), ("b/IMG.heic", "b/IMG.jpg"), ("b/IMG.jpg", "a/IMG.jpg")]
)
def test_a_new_photo_of_an_old_name_gets_a_result_of_its_own(first, second, overwrite):
    camera_photo(first, 50)
    copied("b")
    camera_photo(second, 200)
    outcomes = copied("a", "b", overwrite=overwrite)
    assert levels() == {"IMG-age70.jpg": 50, "IMG-age70-2.jpg": 200}
    assert {str(outcome.source) for outcome in outcomes if outcome.written} == {second, first if overwrite else second}


def test_a_result_is_known_again_after_its_photo_is_edited_or_moved():
    camera_photo("a/me.jpg", 50)
    copied("a")
    camera_photo("a/me.jpg", 90)
    copied("a", overwrite=True)
    Path("a").rename("b")
    assert copied("b")[0].in_the_way == Path("out/me-age70.jpg")
    assert levels() == {"me-age70.jpg": 90}


def test_a_result_without_an_origin_belongs_to_the_photo_of_its_format():
    camera_photo("a/IMG.jpg", 50)
    copied("a/IMG.jpg", out="out/IMG-age70.jpg")
    camera_photo("a/IMG.heic", 200)
    copied("a")
    assert levels() == {"IMG-age70.jpg": 50, "IMG-age70-2.jpg": 200}


@pytest.mark.parametrize(("arguments", "out"), [(["a"], "a"), (["a/me.jpg"], "a"), (["a/me.jpg"], "a/me-age70.jpg")])
def test_overwrite_never_replaces_a_photo_that_is_no_result(arguments, out):
    camera_photo("a/me.jpg", 50)
    camera_photo("a/me-age70.jpg", 200)
    problems = {outcome.source: outcome.problem for outcome in copied(*arguments, out=out, overwrite=True)}
    assert "never replaced" in problems[Path("a/me.jpg")]
    assert levels("a")["me-age70.jpg"] == 200


@pytest.mark.parametrize(
    "arguments",
    ["age --make gif --span 50 52", "age --make animation --span 50 52", "turn --make zip", "turn --make glb"],
)
def test_each_kind_of_result_records_its_origin(run, put, arguments):
    put("me.jpg")
    status, printed = run(*arguments.split(), "me.jpg", "-o", "out", *["--size", "128"] * ("turn" in arguments))
    assert status == 0 and marked_origin(Path(printed.strip()))


def test_a_lack_of_memory_costs_one_photo():
    def write(content, path, origin):
        if "big" in path.name:
            raise MemoryError
        copy(content, path, origin)

    for name in ("a", "big", "c"):
        camera_photo(f"in/{name}.jpg")
    assert "not enough memory" in copied("in", write=write)[1].problem
    assert sorted(levels()) == ["a-age70.jpg", "c-age70.jpg"]


def test_a_tilde_is_the_home_folder_only_by_itself(monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    camera_photo("~me.jpg")
    assert copied("~me.jpg", out="~old.jpg")[0].written == Path("~old.jpg")
    assert copied("~me.jpg", out="~/old.jpg")[0].written == tmp_path / "home" / "old.jpg"


@pytest.mark.parametrize(("photo", "out"), [("", "out"), ("me.jpg", "")])
def test_an_empty_argument_is_not_the_current_folder(photo, out):
    camera_photo("me.jpg")
    with pytest.raises(FacecoreError, match="empty"):
        copied(photo, out=out)


@pytest.mark.parametrize(("name", "cause"), [("x" * 300 + ".jpg", "too long"), ("loop.jpg", "symbolic links")])
def test_an_impossible_path_is_named_wherever_it_is_given(run, put, name, cause):
    put("me.jpg")
    Path("loop.jpg").symlink_to("loop.jpg")
    for words in (
        f"age {name} --to 70 -o out",
        f"age me.jpg --to 70 -o {name}/",
        f"age me.jpg --to 70 --father {name} -o out",
        f"gallery add g {name}",
        f"gallery list {name}",
        f"gallery remove {name} A",
    ):
        status, printed = run(*words.split())
        assert status == 1 and (cause in printed or "Cannot write" in printed), words


def test_a_search_goes_once_through_folders_that_link_to_each_other():
    camera_photo("album/a/1.jpg")
    for link in ("album/a/up", "album/a/back", "album/self"):
        Path(link).symlink_to(Path("album").absolute())
    assert list(find_inputs(["album/**/*.jpg"]).bases) == [Path("album/a/1.jpg")]


def test_an_unreadable_folder_is_named_and_the_rest_is_done(monkeypatch):
    def listdir(folder, real=os.listdir):  # the tests may run as root, whom no folder refuses
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    camera_photo("album/locked/1.jpg")
    camera_photo("album/open/1.jpg")
    monkeypatch.setattr(os, "listdir", listdir)
    locked, opened = copied("album/**/*.jpg")
    assert (locked.source.name, opened.written) == ("locked", Path("out/open/1-age70.jpg"))
    assert "Permission denied" in locked.problem


def test_any_name_can_be_printed_where_output_has_a_windows_code_page(put, monkeypatch):
    put("Łucja.jpg")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252"))
    monkeypatch.setattr(sys, "argv", ["facecore", "gallery", "add", "g", "Łucja.jpg"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert "Łucja" in printed.getvalue().decode()


def test_arguments_reach_a_command_on_windows_as_they_were_typed(run, put, monkeypatch):
    class Windows:
        name = "nt"

        def __getattr__(self, attribute):
            return getattr(os, attribute)

    put("me.jpg")
    monkeypatch.setenv("word", "")
    monkeypatch.setattr(typer.core, "os", Windows())
    assert "pa$word" in run("gallery", "add", "g", "me.jpg", "--name", "pa$word")[1]
