"""SFace's file: the one that FACECORE_SFACE names, or the Hub's, checked by hash and cached."""

import contextlib
import hashlib
import os
import threading
from functools import lru_cache
from pathlib import Path

from facecore.errors import FacecoreError

REPO, FILE = "opencv/face_recognition_sface", "face_recognition_sface_2021dec.onnx"
SHA256 = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"
THREAD_NAME = "sface-download"


def sface_at_hand() -> Path | None:
    """Return SFace's file if it is on this computer. The network is not used."""
    if named := os.environ.get("FACECORE_SFACE"):
        if not _is_sface(Path(named)):
            raise FacecoreError(f"FACECORE_SFACE must name a whole copy of {FILE}. Correct it, or leave it unset.")
        return Path(named)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(REPO, FILE)
    return Path(cached) if isinstance(cached, str) and _is_sface(Path(cached)) else None


def fetch_sface() -> Path:
    """Return SFace's file, downloading it if need be. Over a dead connection this takes minutes to fail."""
    if at_hand := sface_at_hand():
        return at_hand
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    damaged = isinstance(try_to_load_from_cache(REPO, FILE), str)
    try:
        path = Path(hf_hub_download(REPO, FILE, force_download=damaged, token=False))
    except Exception as error:  # the Hub's, its HTTP client's and its Xet client's errors share no other base
        raise FacecoreError(
            "SFace could not be downloaded from the Hugging Face Hub. Use another recogniser, or set FACECORE_SFACE "
            f"to a copy of {FILE}."
        ) from error
    if not _is_sface(path):
        raise FacecoreError("The SFace file that the Hub sent has the wrong hash, so it is not used.")
    return path


def fetch_in_background() -> threading.Thread:
    """Start the download and return at once. If it fails, `sface_at_hand` goes on finding nothing."""

    def fetch() -> None:
        with contextlib.suppress(FacecoreError):
            fetch_sface()

    thread = threading.Thread(target=fetch, name=THREAD_NAME, daemon=True)
    thread.start()
    return thread


def is_fetching() -> bool:
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())


def _is_sface(path: Path) -> bool:
    try:
        return _digest(path, path.stat().st_mtime_ns) == SHA256
    except OSError:
        return False


@lru_cache(maxsize=4)
def _digest(path: Path, _modified_ns: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
