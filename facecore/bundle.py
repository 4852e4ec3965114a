"""Trained files: a folder of arrays and ONNX networks, with a manifest."""

import dataclasses
import hashlib
import io
import json
import logging
import os
import weakref
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from facecore.errors import FacecoreError
from facecore.hub import Repo

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from onnxruntime import InferenceSession

Model = TypeVar("Model", bound="DataclassInstance")

FORMAT_VERSION = 2
_RECOGNISER = ["recogniser.onnx", "recognition.network.cohort.npz", "recognition.network.thresholds.npz"]
# By format version: the files that such a bundle takes from the packaged one.
ADDED_SINCE = {
    1: [
        "parser.onnx",
        "renderer.onnx",
        "finisher.onnx",
        "donors.npz",
        "futures.npz",
        "teeth.npz",
        "body.npz",
        *_RECOGNISER,
    ],
    2: [],
}
MANIFEST = "manifest.json"
# The networks are too small to gain from more. Threads that share out a batch set 1, and leave each other a core.
NETWORK_THREADS = ContextVar("threads of a network", default=2)
_PACKAGE = Path(__file__).parent
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"  # wheel or clone


class Bundle:
    """Reads each trained file once, when it is first needed, and checks it against the manifest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._loaded: dict[str, Any] = {}
        self._sessions: dict[tuple[str, int], InferenceSession] = {}  # by name and threads
        _BUNDLES.add(self)

    def model(self, name: str, kind: type[Model]) -> Model:
        """Return a dataclass of arrays. Half precision is for storage only."""
        if name not in self._loaded:
            content = io.BytesIO(self.read(f"{name}.npz"))
            try:
                arrays = {k: a.astype(np.float32) if a.dtype.kind == "f" else a for k, a in np.load(content).items()}
                self._loaded[name] = kind(**arrays)
            except (ValueError, TypeError) as error:  # a pickle, or other arrays than the model's
                raise FacecoreError(f"The bundle's {name}.npz cannot be read by this version of facecore.") from error
        return self._loaded[name]

    def with_model(self, name: str, model: "DataclassInstance") -> "Bundle":
        """Return a copy in memory with one model replaced, for cross-validation."""
        copy = Bundle(self.folder)
        copy._loaded, copy._sessions = self._loaded | {name: model}, dict(self._sessions)
        return copy

    def run(self, name: str, *inputs: np.ndarray) -> list[np.ndarray]:
        """Run a network. Safe to call from several threads."""
        threads = NETWORK_THREADS.get()
        if (session := self._sessions.get((name, threads))) is None:
            session = self._sessions[name, threads] = _session(self.read(f"{name}.onnx"), threads)
        feed = {
            slot.name: np.ascontiguousarray(x, np.float32) for slot, x in zip(session.get_inputs(), inputs, strict=True)
        }
        return session.run(None, feed)

    def write_model(self, name: str, model: "DataclassInstance", datasets: list[str], *, half: bool = True) -> None:
        arrays = {key: np.asarray(value) for key, value in dataclasses.asdict(model).items()}
        stored: dict[str, Any] = {
            k: a.astype(np.float16) if half and a.dtype.kind == "f" else a for k, a in arrays.items()
        }
        np.savez_compressed(buffer := io.BytesIO(), **stored)
        self.write(f"{name}.npz", buffer.getvalue(), datasets)

    def write(self, file: str, content: bytes, datasets: list[str], last_step: str | None = None) -> None:
        """Add a file, and record its hash, its data sets and the command that builds it."""
        version, files = self._contents() if (self.folder / MANIFEST).exists() else (FORMAT_VERSION, {})
        name = Path(file).stem
        steps = " --step ".join(filter(None, [name.partition(".")[0], last_step]))
        files[file] = {
            "sha256": hashlib.sha256(content).hexdigest(),
            "datasets": datasets,
            "command": f"facecore train DATA --models MODELS --work WORK --step {steps}",
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / file).write_bytes(content)
        manifest = {"format_version": version, "files": files}
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=1, sort_keys=True) + "\n")
        self._loaded.pop(name, None)
        self._sessions = {key: session for key, session in self._sessions.items() if key[0] != name}

    def digest(self) -> str:
        """Name the bundle by its manifest, which holds the hash of every file."""
        lines = (self.folder / MANIFEST).read_text(encoding="utf-8")  # as text: git may change line endings
        return hashlib.sha256(lines.encode()).hexdigest()

    def checked_files(self) -> list[Path]:
        """Check every file now, and return them with the manifest."""
        for file in (files := self._manifest()):
            self.read(file)
        return [self.folder / file for file in (MANIFEST, *files)]

    @classmethod
    def download(cls, repo: Repo) -> "Bundle":
        """Fetch what the cache lacks or holds damaged, all from the commit that the manifest came from."""
        from tqdm import tqdm

        bundle = cls(repo.fetch(MANIFEST).parent)
        commit = Repo(repo.id, bundle.folder.name)
        wanted = [
            file for file, entry in bundle._manifest().items() if _sha256(bundle.folder / file) != entry["sha256"]
        ]
        for file in tqdm(wanted, f"Downloading {repo.id}", unit="file", disable=not wanted):
            commit.fetch(file, again=(bundle.folder / file).exists())
        return bundle

    def _manifest(self) -> dict[str, Any]:
        return self._contents()[1]

    def _contents(self) -> tuple[int, dict[str, Any]]:
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            if (version := manifest["format_version"]) in ADDED_SINCE:
                if any(Path(file).name != file for file in manifest["files"]):
                    raise ValueError("A file lies outside the bundle's folder.")
                return version, {file: {**one, "sha256": one["sha256"]} for file, one in manifest["files"].items()}
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise FacecoreError(f"{self.folder} is not a facecore bundle: it has no readable {MANIFEST}.") from error
        raise FacecoreError(f"The bundle has format version {version}; this facecore reads up to {FORMAT_VERSION}.")

    def read(self, file: str) -> bytes:
        version, files = self._contents()
        if (entry := files.get(file)) is None and file in ADDED_SINCE[version]:
            message = "The bundle in %s has format version %d, so its %s is taken from the packaged bundle."
            logging.getLogger("facecore").warning(message, self.folder, version, file)
            return open_bundle(ASSETS / "bundle").read(file)
        if entry is None or not (self.folder / file).is_file():
            raise FacecoreError(f"The bundle in {self.folder} lacks {file}. Reinstall it, or run `facecore train`.")
        content = (self.folder / file).read_bytes()
        if hashlib.sha256(content).hexdigest() != entry["sha256"]:
            raise FacecoreError(f"The bundle's {file} is damaged: it does not match the manifest. Reinstall it.")
        return content


_BUNDLES: weakref.WeakSet[Bundle] = weakref.WeakSet()


def _close_sessions() -> None:
    """A forked child has none of a session's threads, and would wait for them for ever. Both sides open new ones."""
    for bundle in list(_BUNDLES):
        bundle._sessions.clear()


if hasattr(os, "register_at_fork"):  # not on Windows
    os.register_at_fork(before=_close_sessions)


def _sha256(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _session(network: bytes, threads: int) -> "InferenceSession":
    import onnxruntime  # slow to import, and not needed until the first photo

    onnxruntime.disable_telemetry_events()  # for a program that imported it before facecore, and for Windows's tracing
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The second thread waits awake from one layer to the next, and no longer: spinning on would starve other work.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "50")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


@cache
def open_bundle(folder: Path) -> Bundle:
    return Bundle(folder)


@cache
def _named_bundle(name: str) -> Bundle:
    if Path(name).expanduser().is_dir():
        return open_bundle(Path(name).expanduser())
    if repo := Repo.named(name):
        return Bundle.download(repo)
    raise FacecoreError(f"FACECORE_BUNDLE is {name}, which is neither a folder nor a Hub repo (OWNER/NAME[@REVISION]).")


def default_bundle() -> Bundle:
    """Return the packaged bundle, or the folder or Hub repo that FACECORE_BUNDLE names."""
    name = os.environ.get("FACECORE_BUNDLE")
    return _named_bundle(name) if name else open_bundle(ASSETS / "bundle")
