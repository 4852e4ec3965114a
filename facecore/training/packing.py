"""Many small pictures in one array file."""

import io
from typing import Any

import numpy as np
from PIL import Image


def webp(picture: np.ndarray, **options: Any) -> bytes:
    Image.fromarray(picture).save(buffer := io.BytesIO(), "WEBP", method=2, **options)
    return buffer.getvalue()


def joined(key: str, files: list[bytes]) -> dict[str, Any]:
    """Return files as two arrays, since a list of them would need a pickle."""
    return {key: np.frombuffer(b"".join(files), np.uint8), f"{key}_ends": np.cumsum([len(file) for file in files])}


def split_files(columns: dict[str, np.ndarray], key: str) -> list[np.ndarray]:
    return np.split(columns[key], columns[f"{key}_ends"][:-1])
