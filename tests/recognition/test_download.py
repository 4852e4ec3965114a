import hashlib
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from typer.testing import CliRunner

from facecore import FacecoreError, Gallery
from facecore.bundle import ASSETS
from facecore.cli import app
from facecore.recognition import download, methods
from facecore.recognition.methods import best_at_hand, status_line
from tests.waiting import until

MODEL = b"a stand-in for the network" * 100


@pytest.fixture
def hub(hub, monkeypatch):
    hub.commit(download.REPO, {download.FILE: MODEL})
    monkeypatch.setattr(download, "SHA256", hashlib.sha256(MODEL).hexdigest())
    monkeypatch.setattr(methods, "open_sface", lambda _: SimpleNamespace(embed=lambda _: np.ones(128)))
    download.try_once.cache_clear()
    return hub


def test_the_download_is_cached(hub):
    assert download.fetch_sface().read_bytes() == MODEL
    assert f"/{download.REPO}/resolve/main/{download.FILE}" in hub.asked
    hub.asked.clear()
    assert download.fetch_sface() == download.sface_at_hand()
    assert hub.asked == []


def test_a_gallery_works_while_the_hub_is_slow(hub):
    hub.may_answer.clear()
    fetching = download.fetch_in_background()
    assert "still downloading" in status_line(Gallery(download=False).method)
    hub.may_answer.set()
    fetching.join()
    assert best_at_hand() == "sface"


def test_the_library_fetches_it_on_first_use(hub):
    assert Gallery("pca").method == "pca" and hub.asked == []
    assert Gallery().method == "sface"


def test_the_command_line_fetches_it_to_enrol_but_not_to_list(hub, tmp_path):
    Gallery(download=False).save(file := tmp_path / "g")
    assert CliRunner().invoke(app, ["gallery", "list", str(file)]).exit_code == 0 and hub.asked == []
    added = CliRunner().invoke(app, ["gallery", "add", str(file), str(ASSETS / "demo" / "people" / "Blend_A.jpg")])
    assert "Recogniser: SFace." in added.stderr


def test_a_silent_hub_is_given_up_once_and_the_user_is_told(hub, monkeypatch, caplog):
    caplog.set_level("WARNING", download.__name__)
    monkeypatch.setattr(download, "ANSWER_SECONDS", 0.05)
    hub.may_answer.clear()
    assert [Gallery().method for _ in range(2)] == ["learnt"] * 2
    [said] = caplog.messages
    assert "built-in recogniser" in said and "FACECORE_SFACE" in said
    hub.may_answer.set()
    until(lambda: not download.is_fetching())
    assert Gallery().method == "sface"


def test_a_refusal_leaves_the_offline_default(hub):
    hub.status = 403
    download.fetch_in_background().join()
    assert hub.asked and "not available" in status_line(best_at_hand())
    with pytest.raises(FacecoreError, match="could not be downloaded"):
        Gallery("sface")


def test_a_file_with_the_wrong_hash_is_not_used_and_is_fetched_again(hub):
    hub.commit(download.REPO, {download.FILE: MODEL[::-1]})
    with pytest.raises(FacecoreError, match="wrong hash"):
        download.fetch_sface()
    assert best_at_hand() == "learnt"
    hub.commit(download.REPO, {download.FILE: MODEL})
    assert download.fetch_sface().read_bytes() == MODEL


def test_a_named_file_replaces_the_download_if_it_is_whole(hub, tmp_path, monkeypatch):
    (tmp_path / "whole").write_bytes(MODEL)
    (tmp_path / "cut").write_bytes(MODEL[:-1])
    monkeypatch.setenv("FACECORE_SFACE", str(tmp_path / "whole"))
    assert download.fetch_sface() == tmp_path / "whole"
    monkeypatch.setenv("FACECORE_SFACE", str(tmp_path / "cut"))
    with pytest.raises(FacecoreError, match="FACECORE_SFACE"):
        download.fetch_sface()
    assert hub.asked == []


def test_the_tests_are_cut_off_from_the_real_hub():
    assert constants.HF_HUB_OFFLINE and download.sface_at_hand() is None
