"""Many small pictures in one array file."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from facecore.errors import FacecoreError


def webp(picture: np.ndarray, **options: Any) -> bytes:
    Image.fromarray(picture).save(buffer := io.BytesIO(), "WEBP", method=2, **options)
    return buffer.getvalue()


def joined(key: str, files: list[bytes]) -> dict[str, Any]:
    """Return files as two arrays, since a list of them would need a pickle."""
    return {key: np.frombuffer(b"".join(files), np.uint8), f"{key}_ends": np.cumsum([len(file) for file in files])}


def split_files(columns: dict[str, np.ndarray], key: str) -> list[np.ndarray]:
    return np.split(columns[key], columns[f"{key}_ends"][:-1])


def decoded(
    columns: dict[str, np.ndarray], key: str = "rgb", flags: int = cv2.IMREAD_COLOR_RGB
) -> Iterator[np.ndarray]:
    return (np.asarray(cv2.imdecode(file, flags)) for file in split_files(columns, key))


def read_textures(work: Path, names: list[str]) -> dict[str, np.ndarray]:
    """Return the named sets of unwrapped faces as one, with who wears glasses."""
    if not (last_written := work / "textures" / "glasses.npz").exists():
        raise FacecoreError(f"{work} has no textures. Run `facecore train` with `--step labels --step textures` first.")
    glasses = np.load(last_written)
    sets = [dict(np.load(work / "textures" / f"{name}.npz"), glasses=glasses[name]) for name in names]
    columns = {key: np.concatenate([s[key] for s in sets]) for key in sets[0]}
    for key in ("rgb_ends", "visible_ends"):
        columns[key] = np.concatenate([np.diff(s[key], prepend=0) for s in sets]).cumsum()
    return columns
