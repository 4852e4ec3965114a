"""SFace's file: the one that FACECORE_SFACE names, or the Hub's, checked by hash and cached."""

import hashlib
import logging
import os
import threading
from functools import cache, lru_cache
from pathlib import Path

from facecore.errors import FacecoreError

REPO, FILE = "opencv/face_recognition_sface", "face_recognition_sface_2021dec.onnx"
SHA256 = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"
THREAD_NAME = "sface-download"
ANSWER_SECONDS, STALL_SECONDS = 3.0, 20.0  # for the Hub's first word, and between later ones
HOW_TO_GET = f"To get it, start again with the Hugging Face Hub in reach, or set FACECORE_SFACE to a copy of {FILE}."


def sface_at_hand() -> Path | None:
    """Return SFace's file if it is on this computer. The network is not used."""
    if named := os.environ.get("FACECORE_SFACE"):
        if not _is_sface(Path(named)):
            raise FacecoreError(f"FACECORE_SFACE must name a whole copy of {FILE}. Correct it, or leave it unset.")
        return Path(named)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(REPO, FILE)
    return Path(cached) if isinstance(cached, str) and _is_sface(Path(cached)) else None


class Download(threading.Thread):
    """Fetches SFace unless it is at hand. In a thread, since the Hub's client retries a dead line for minutes."""

    def __init__(self) -> None:
        super().__init__(name=THREAD_NAME, daemon=True)
        self._news = threading.Event()
        self._arrived = self._ended = False

    def run(self) -> None:
        try:
            if not sface_at_hand():
                self._fetch()
        except Exception:  # the Hub's, its HTTP client's and its Xet client's errors share no other base
            logging.getLogger(__name__).debug("SFace could not be downloaded.", exc_info=True)
        finally:
            self._ended = True
            self._news.set()

    def _fetch(self) -> None:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
        from huggingface_hub.utils import tqdm

        news = self._news

        class Progress(tqdm):
            def update(self, n: float | None = 1) -> None:
                super().update(n)
                if n:
                    news.set()

        get_hf_file_metadata(hf_hub_url(REPO, FILE), token=False)  # unlike the download, it fails at once
        news.set()
        damaged = isinstance(try_to_load_from_cache(REPO, FILE), str)
        hf_hub_download(REPO, FILE, force_download=damaged, token=False, tqdm_class=Progress)
        self._arrived = True

    def wait(self) -> Path:
        """Return the file, waiting only for as long as the Hub keeps sending."""
        patience = ANSWER_SECONDS
        while not self._ended and self._news.wait(patience):
            self._news.clear()
            patience = STALL_SECONDS
        if path := sface_at_hand():
            return path
        cause = "arrived with the wrong hash, so it is not used" if self._arrived else "could not be downloaded"
        raise FacecoreError(f"SFace {cause}. {HOW_TO_GET}")


def fetch_in_background() -> Download:
    """Start the download and return at once. If it fails, `sface_at_hand` goes on finding nothing."""
    download = Download()
    download.start()
    return download


def fetch_sface() -> Path:
    """Return SFace's file, downloading it with a progress bar if need be."""
    return sface_at_hand() or fetch_in_background().wait()


@cache
def try_once() -> None:
    """Fetch SFace on a process's first use of a gallery, or say why another recogniser stands in."""
    if not sface_at_hand():
        try:
            fetch_sface()
        except FacecoreError as error:
            logging.getLogger(__name__).warning("The built-in recogniser stands in for a more accurate one. %s", error)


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
