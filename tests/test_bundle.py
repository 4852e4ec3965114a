import hashlib
import io
import json
import shutil
from dataclasses import dataclass

import numpy as np
import pytest

from facecore import FacecoreError, reage
from facecore.aging.ager import study_with
from facecore.aging.options import Options
from facecore.bundle import ASSETS, MANIFEST, Bundle, default_bundle
from facecore.recognition.interface import Sample
from facecore.recognition.methods import recogniser_of, thresholds_of

PACKAGED = ASSETS / "bundle"


@dataclass(frozen=True)
class Toy:
    weights: np.ndarray
    counts: np.ndarray


@pytest.fixture
def folder(tmp_path):
    Bundle(tmp_path).write_model("toy", Toy(np.array([1 / 3]), np.array([70001])), ["made up"])
    return tmp_path


def test_floats_are_stored_in_half_precision_and_integers_exactly(folder):
    toy = Bundle(folder).model("toy", Toy)
    assert toy.weights.dtype == np.float32
    assert (toy.weights[0], toy.counts[0]) == (np.float16(1 / 3), 70001)


def test_a_rewritten_model_replaces_the_one_already_read(folder):
    bundle = Bundle(folder)
    bundle.write_model("toy", Toy(np.array([1 / 7]), bundle.model("toy", Toy).counts), [], half=False)
    assert bundle.model("toy", Toy).weights[0] == np.float32(1 / 7)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("toy.npz", None, "lacks toy.npz"),
        ("toy.npz", "cut short", "damaged"),
        (MANIFEST, None, "not a facecore bundle"),
        (MANIFEST, "{", "not a facecore bundle"),
        (MANIFEST, "[]", "not a facecore bundle"),
        (MANIFEST, '{"format_version": 1, "files": []}', "not a facecore bundle"),
        (MANIFEST, '{"format_version": 1, "files": {"toy.npz": {}}}', "not a facecore bundle"),
        (MANIFEST, '{"format_version": 1, "files": {}}', "lacks toy.npz"),
        (MANIFEST, '{"format_version": 99}', "format version 99"),
    ],
)
def test_a_broken_bundle_says_what_is_wrong(folder, file, content, message):
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_text(content)
    with pytest.raises(FacecoreError, match=message):
        Bundle(folder).model("toy", Toy)


@pytest.mark.parametrize("arrays", [{"weights": np.array([{}]), "counts": 1}, {"other": 1}], ids=["pickle", "fields"])
def test_a_file_that_is_not_the_models_plain_arrays_is_refused(folder, arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    Bundle(folder).write("toy.npz", buffer.getvalue(), [])
    with pytest.raises(FacecoreError, match="cannot be read"):
        Bundle(folder).model("toy", Toy)


def test_a_version_1_bundle_takes_the_parser_from_the_packaged_one_and_says_so(tmp_path, example_face, caplog):
    files = json.loads((PACKAGED / MANIFEST).read_text())["files"]
    files["masks.onnx"] = files.pop("parser.onnx") | {"sha256": hashlib.sha256(b"unused").hexdigest()}
    folder = shutil.copytree(PACKAGED, tmp_path / "old", ignore=shutil.ignore_patterns("parser.onnx"))
    (folder / "masks.onnx").write_bytes(b"unused")
    (folder / MANIFEST).write_text(json.dumps({"format_version": 1, "files": files}))
    old, face = Bundle(folder), example_face("man")
    assert len(old.checked_files()) == len(files) + 1
    np.testing.assert_array_equal(study_with(face, 70, Options(), old).picture, reage(face, 70))
    (said,) = caplog.messages
    assert "parser.onnx is taken from the packaged bundle" in said

    old.write("toy.npz", b"", [])
    assert Bundle(folder).read("parser.onnx") == (PACKAGED / "parser.onnx").read_bytes()
    old.write("parser.onnx", b"its own", [])
    assert Bundle(folder).read("parser.onnx") == b"its own"


def test_a_version_1_bundle_recognises_with_the_packaged_network_and_not_its_own_thresholds(tmp_path, example_face):
    files = json.loads((PACKAGED / MANIFEST).read_text())["files"]
    files = {name: entry for name, entry in files.items() if not name.startswith(("recogniser", "recognition.network"))}
    shutil.copy(PACKAGED / "mesh.npz", tmp_path)
    (tmp_path / MANIFEST).write_text(json.dumps({"format_version": 1, "files": files}))
    for stale in ("cohort", "thresholds"):
        Bundle(tmp_path).write(f"recognition.learnt.{stale}.npz", b"of another recogniser", [])
    bundles, sample = (Bundle(tmp_path), Bundle(PACKAGED)), Sample.of(example_face("man"))
    np.testing.assert_equal(*(recogniser_of("learnt", bundle).template(sample) for bundle in bundles))
    np.testing.assert_equal(*(thresholds_of("learnt", bundle).starts for bundle in bundles))


def test_a_current_bundle_takes_nothing_from_the_packaged_one(folder):
    with pytest.raises(FacecoreError, match=r"lacks parser\.onnx"):
        Bundle(folder).read("parser.onnx")


def test_the_environment_can_name_another_bundle(folder, monkeypatch):
    monkeypatch.setenv("FACECORE_BUNDLE", str(folder))
    assert default_bundle().model("toy", Toy).counts[0] == 70001


def test_the_packaged_bundle_is_small_and_matches_its_manifest():
    files = [file for file in PACKAGED.iterdir() if file.name != MANIFEST]
    listed = json.loads((PACKAGED / MANIFEST).read_text())["files"]
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
    assert hashes == {name: entry["sha256"] for name, entry in listed.items()}
    assert max(file.stat().st_size for file in files) <= 10e6
    assert sum(file.stat().st_size for file in files) <= 30e6


def test_the_packaged_bundle_holds_only_networks_and_finite_numbers():
    assert {file.suffix for file in PACKAGED.iterdir()} == {".npz", ".onnx", ".json"}
    for file in PACKAGED.glob("*.npz"):
        with np.load(file, allow_pickle=False) as arrays:
            assert all(np.isfinite(array).all() for array in arrays.values()), file.name
