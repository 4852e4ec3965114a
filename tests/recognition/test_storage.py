import json
import os
import shutil
import zipfile

import numpy as np
import pytest

from facecore import FacecoreError, Gallery
from facecore.bundle import Bundle, default_bundle
from facecore.recognition import gallery as gallery_module


@pytest.fixture
def path(gallery, tmp_path):
    gallery.rename("A", "../<b>नमस्ते</b>")
    gallery.save(tmp_path / "人.gallery")
    return tmp_path / "人.gallery"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["gallery.json"])
    change(index, members)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"gallery.json": json.dumps(index)}).items():
            archive.writestr(name, content)


def test_an_empty_gallery_can_be_saved(path):
    Gallery().save(path)
    assert Gallery.load(path).people == {}


@pytest.mark.parametrize(("method", "templates"), [(None, True), (None, False), ("mrh", True)])
def test_a_saved_gallery_answers_as_before(gallery, demo, path, method, templates):
    gallery, probe = gallery.using(method), demo("A_turned")[0]
    wanted = gallery.identify(probe)
    gallery.save(path, templates=templates)
    loaded = Gallery.load(path)
    assert bool(loaded.people["B"][0].templates) == templates
    assert loaded.identify(probe) == wanted


def test_another_models_templates_are_made_again_from_the_crops(gallery, demo, path, monkeypatch):
    rewrite(path, lambda _, members: members.update({"templates.bin": b"of another length"}))
    monkeypatch.setattr(gallery_module, "TEMPLATE_VERSION", "next")
    assert Gallery.load(path).identify(demo("B_turned")[0]) == gallery.identify(demo("B_turned")[0])


def test_templates_are_not_reused_once_the_network_is_retrained(path, tmp_path, monkeypatch):
    bundle = Bundle(shutil.copytree(default_bundle().folder, tmp_path / "bundle"))
    monkeypatch.setenv("FACECORE_BUNDLE", str(bundle.folder))
    assert Gallery.load(path).people["B"][0].templates
    bundle.write("recogniser.onnx", b"other weights", [])
    assert not Gallery.load(path).people["B"][0].templates


def test_preparing_stops_when_its_progress_does(gallery, path):
    def cancelled(entries):
        yield entries[0]
        raise KeyboardInterrupt

    gallery.restore({f"{number}": gallery.people["B"] for number in range(200)})
    gallery.save(path, templates=False)
    loaded = Gallery.load(path)
    with pytest.raises(KeyboardInterrupt):
        loaded.prepare(cancelled)
    assert 0 < sum(bool(entry.templates) for [entry] in loaded.people.values()) < 200


def test_an_sface_gallery_opens_without_sface_and_stays_one(demo, path):
    rewrite(path, lambda index, _: index["settings"].update(method="sface"))
    loaded = Gallery.load(path)
    assert (loaded.method, loaded.identify(demo("B_turned")[0])[0].name) == ("learnt", "B")
    loaded.save(path)
    assert Gallery.load(path).settings.method == "sface"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda index, _: index.update(format="other"), "not a facecore gallery"),
        (lambda index, _: index.update(version=2), "newer facecore"),
        (lambda index, _: index.update(padding=" " * 20_000), "too large"),
        (lambda index, _: index.update(photos=index["photos"] * 2), "too large"),
        (lambda index, _: index["photos"][0].update(age=float("nan")), "damaged"),
        (lambda index, _: index["photos"][0].update(name=""), "a name"),
        (lambda _, members: members.pop("crops.bin"), "damaged"),
        (lambda _, members: members.update({"crops.bin": bytes(len(members["crops.bin"]))}), "damaged"),
        (lambda _, members: members.update({"crops.bin": bytes(10**7)}), "damaged"),
        (lambda _, members: members.update({"templates.bin": b"\xff" * len(members["templates.bin"])}), "damaged"),
    ],
)
def test_an_unsound_file_is_refused(path, change, cause):
    rewrite(path, change)
    with pytest.raises(FacecoreError, match=cause):
        Gallery.load(path, most_photos=10)


def test_foreign_and_missing_files_are_refused(tmp_path, example_paths):
    np.savez(tmp_path / "pickled.npz", people=np.array([{}]))
    (tmp_path / "empty").touch()
    for file in (tmp_path / "pickled.npz", tmp_path / "empty", example_paths[0]):
        with pytest.raises(FacecoreError, match="not a facecore gallery"):
            Gallery.load(file)
    with pytest.raises(FacecoreError, match="Cannot read"):
        Gallery.load(tmp_path / "missing")


def test_a_cut_or_a_changed_byte_is_refused_or_changes_nothing(path, rng):
    def contents():
        people = Gallery.load(path).people.items()
        return [(name, e.jpeg, e.templates["learnt"]["as enrolled"].code.tolist()) for name, [e] in people]

    whole, wanted = path.read_bytes(), contents()
    for place in [*rng.integers(len(whole), size=40), *range(0, 200, 3), *range(len(whole) - 260, len(whole))]:
        path.write_bytes(whole[:place])
        with pytest.raises(FacecoreError):
            contents()
        path.write_bytes(whole[:place] + bytes([whole[place] ^ rng.integers(1, 256)]) + whole[place + 1 :])
        try:
            found = contents()
        except FacecoreError:
            continue
        assert found == wanted


def test_a_failed_save_leaves_the_old_file(gallery, path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    gallery.remove("B")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(FacecoreError, match="No space"):
        gallery.save(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_its_owner_can_read_the_file(path):
    assert path.stat().st_mode & 0o077 == 0
