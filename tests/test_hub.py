"""Bundles on the Hub: the real client against a stand-in."""

import json
import os
import subprocess
import sys
import time
import tomllib
import uuid
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest
from huggingface_hub import SpaceCard
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from typer.testing import CliRunner

from facecore import FacecoreError
from facecore.bundle import MANIFEST, Bundle, default_bundle
from facecore.cli import app
from facecore.hub import Repo
from facecore.publish import MODEL_CARD, PROJECT


@pytest.fixture
def files(tmp_path):
    for name in "ab":
        Bundle(tmp_path / "toy").write(f"{name}.npz", name.encode() * 999, [])
    return read(Bundle(tmp_path / "toy"))


@pytest.fixture
def repo(hub, files, monkeypatch):
    name = f"someone/{uuid.uuid4()}"  # a process opens each name once
    hub.commit(name, files)
    monkeypatch.setenv("FACECORE_BUNDLE", name)
    return name


def read(bundle):
    return {path.name: path.read_bytes() for path in bundle.checked_files()}


def publish(*arguments):
    return CliRunner().invoke(app, ["publish", *arguments], catch_exceptions=False).output


def test_a_bundle_is_downloaded_with_progress_and_then_comes_from_the_cache(hub, repo, files, capsys):
    assert read(default_bundle()) == files
    assert "2/2" in capsys.readouterr().err
    hub.asked.clear()
    assert read(Bundle.download(Repo(repo, default_bundle().folder.name))) == files
    assert hub.asked == []


def test_a_revision_is_obeyed(hub, repo, files, monkeypatch):
    hub.commit(repo, files, branch="v1")
    hub.commit(repo, {MANIFEST: b"{}"})
    monkeypatch.setenv("FACECORE_BUNDLE", f"{repo}@v1")
    assert read(default_bundle()) == files


def test_a_slow_hub_is_waited_for_and_a_commit_made_meanwhile_is_not_mixed_in(hub, repo, files):
    hub.may_answer.clear()
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(default_bundle)
        while not any(MANIFEST in path for path in hub.asked) and not opening.done():
            time.sleep(0.01)
        hub.commit(repo, {"a.npz": b"newer"})
        hub.may_answer.set()
    assert read(opening.result()) == files


def test_a_file_damaged_in_the_cache_is_fetched_again(repo, files):
    (default_bundle().folder / "a.npz").write_bytes(b"rot")
    assert read(Bundle.download(Repo(repo))) == files


def test_a_download_cut_short_is_an_error_and_does_not_spoil_the_next(hub, repo, files, monkeypatch):
    monkeypatch.setattr("huggingface_hub.file_download.time", type("NoWait", (), {"sleep": lambda _: None}))
    hub.cut_short = {"b.npz"}
    with pytest.raises(FacecoreError, match=r"Cannot download b\.npz.*complete"):
        default_bundle()
    hub.cut_short = set()
    assert read(default_bundle()) == files


def test_a_refusal_is_an_error(hub, repo):
    hub.status = 403
    with pytest.raises(FacecoreError, match="refused access"):
        default_bundle()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"b.npz": b"other"}, r"b\.npz is damaged"),
        ({MANIFEST: b'{"format_version": 99}'}, "format version 99"),
        ({MANIFEST: b'{"format_version": 1, "files": {"c.npz": {"sha256": ""}}}'}, r"c\.npz.*does not exist"),
        ({MANIFEST: b'{"format_version": 1, "files": {"../a.npz": {"sha256": ""}}}'}, "not a facecore bundle"),
    ],
)
def test_an_unsound_bundle_is_an_error(hub, repo, change, cause):
    hub.commit(repo, change)
    with pytest.raises(FacecoreError, match=cause):
        read(default_bundle())


@pytest.mark.parametrize(("name", "cause"), [("no/repo", "does not exist"), ("./no/folder", "neither a folder nor")])
def test_a_missing_bundle_stops_the_app_from_starting(hub, monkeypatch, name, cause):
    from facecore.ui.app import build_app

    monkeypatch.setenv("FACECORE_BUNDLE", name)
    with pytest.raises(FacecoreError, match=cause):
        build_app()


def test_a_dry_run_lists_the_files_and_sends_nothing(hub):
    bundle, space = publish("me/bundle", "--space", "me/app", "--dry-run").split("space me/app")
    assert all(name in bundle for name in [*json.loads((default_bundle().folder / MANIFEST).read_bytes())["files"]])
    assert "facecore/ui/app.py" in space and ".onnx" not in space and "tests/" not in space
    assert hub.asked == []


@pytest.mark.parametrize(("name", "status", "cause"), [("me/bundle", 403, "refused access"), ("me", 200, "OWNER/NAME")])
def test_a_failure_to_publish_names_its_cause(hub, name, status, cause):
    hub.status = status
    with pytest.raises(FacecoreError, match=cause):
        publish(name)


@pytest.mark.parametrize(
    ("refused", "exists", "status", "words"),
    [
        ("spaces/me/app", False, 402, "A Gradio Space needs a paid plan"),
        ("spaces/me/app", True, 403, "This Space is someone else's"),
        ("me/bundle", False, 400, "That name is reserved"),
        ("me/bundle", True, 403, "This token can only read"),
    ],
)
def test_a_refused_repo_is_explained_in_the_hubs_words_before_anything_is_uploaded(hub, refused, exists, status, words):
    hub.refusals[refused] = status, words
    if exists:
        hub.commit(refused, {})
    with pytest.raises(FacecoreError, match=f"{refused.removeprefix('spaces/')}: .*{status}.*The Hub says: {words}"):
        publish("me/bundle", "--space", "me/app")
    assert [path for path in hub.asked if "/preupload/" in path or "/commit/" in path] == []
    assert "me/bundle" not in hub.settings


def test_the_published_space_starts_on_the_published_bundle(hub, tmp_path):
    printed = publish("me/bundle", "--space", "me/app", "--private")
    assert printed.split() == [f"{hub.url}/me/bundle", f"{hub.url}/spaces/me/app"]
    assert hub.repos["me/bundle"]["main"]["README.md"].endswith((PROJECT / MODEL_CARD).read_bytes())
    assert [repo["visibility"] for repo in hub.settings.values()] == ["private", "private"]
    hub.commit("me/bundle", {MANIFEST: b"a later change, which the Space must not follow"})
    for name, content in hub.repos["spaces/me/app"]["main"].items():
        (path := tmp_path / "space" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    script = "import app, facecore; print(facecore.__file__, len(facecore.find_faces('assets/examples/2-man.jpg')))"
    settings = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "HF_HUB_CACHE": str(tmp_path / "cache")}
    environment = os.environ | settings | hub.variables | {"GRADIO_TEMP_DIR": str(tmp_path)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "space", env=environment, text=True
    )
    assert printed.strip() == f"{tmp_path / 'space/facecore/__init__.py'} 1"


def test_the_clone_is_a_space_that_meets_its_own_requirements():
    card = SpaceCard.load(PROJECT / "README.md").data
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    [sdk] = [needed for needed in map(Requirement, project["dependencies"]) if needed.name == card.sdk]
    assert card.sdk_version in sdk.specifier
    tested = Version(version(card.sdk))  # the server uses Gradio's private names, which any minor version may change
    assert tested in sdk.specifier and f"{tested.major}.{tested.minor + 1}" not in sdk.specifier
    assert card.python_version in SpecifierSet(project["requires-python"])
    assert (PROJECT / card.app_file).is_file()
