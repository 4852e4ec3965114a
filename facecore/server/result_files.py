"""Pictures for the page: small enough to arrive at once, in files that belong to their visitor."""

import base64
import hmac
import io
import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facecore.geometry.box import Box
from facecore.geometry.filters import resized
from facecore.marks import altered_marks
from facecore.photo import Alpha, Rgb, save_photo
from facecore.server.folders import results_folder

SCREEN_PX = 1200  # the longer side: twice the stage's height, for dense displays
CLOSE_UP_FACES = 4  # the side of a close-up, in face sizes: the head with hair, neck and some surroundings
CHOSEN_COLOUR, OTHER_COLOUR, INK_COLOUR = "#2dd4bf", "#ffffff", "#0c0a09"
SCREEN_FOLDER = "facecore-screen"

_NAME_KEY = secrets.token_bytes(16)


def screen_file(picture: Rgb) -> str:
    """Write a screen-sized JPEG. The same picture gets the same name, so that a browser fetches it once."""
    small = fit_screen(picture)
    name = hmac.new(_NAME_KEY, small.data, "sha256").hexdigest()[:32]
    path = Path(results_folder(), SCREEN_FOLDER, f"{name}.jpg")
    try:
        os.utime(path)  # already written: keep it as long as a new one
    except FileNotFoundError:
        save_photo(small, path)
    return str(path)


def data_url(picture: Rgb, quality: int = 90) -> str:
    """Return a picture for use inside markup. It leaves no file behind."""
    Image.fromarray(picture).save(buffer := io.BytesIO(), "JPEG", quality=quality, **altered_marks())
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def file_url(path: str | Path) -> str:
    """Return a file's address, for use inside markup."""
    return f"gradio_api/file={quote(Path(path).as_posix())}"


def download_path(name: str) -> Path:
    """Return a place for a download, whose URL cannot be guessed."""
    return Path(results_folder(), secrets.token_hex(16), name)


def download_suffix(alpha: Alpha | None) -> str:
    return ".jpg" if alpha is None else ".png"


def download_file(picture: Rgb, name: str) -> str:
    """Write a picture at full resolution."""
    path = download_path(name)
    save_photo(picture, path)
    return str(path)


def fit_screen(picture: Rgb, longer_px: int = SCREEN_PX) -> Rgb:
    whole = Box.whole(picture.shape)
    return np.ascontiguousarray(resized(picture, whole.zoomed_hw(min(longer_px / whole.longer_side, 1))))


def close_up(shape: tuple[int, ...], box_xyxy: Sequence[float]) -> Box:
    """Return the part of a photo round a face. For an ordinary portrait that is the whole photo."""
    left, top, right, bottom = box_xyxy
    side = CLOSE_UP_FACES * max(right - left, bottom - top)

    def span(centre: float, length: int) -> slice:
        if length < 1.25 * side:  # not worth losing a sliver
            return slice(0, length)
        start = int(np.clip(centre - side / 2, 0, length - side))
        return slice(start, start + int(side))

    rows, columns = span((top + bottom) / 2, shape[0]), span((left + right) / 2, shape[1])
    return Box(columns.start, rows.start, columns.stop, rows.stop)


def mark_faces(picture: Rgb, boxes_xyxy: Sequence[np.ndarray], chosen: int) -> Rgb:
    """Return a copy with a frame round each face, numbered if there are several."""
    image = Image.fromarray(picture)
    draw = ImageDraw.Draw(image)
    line = max(1, round(max(image.size) / 200))
    for index, (left, top, right, bottom) in enumerate(boxes_xyxy):
        colour = CHOSEN_COLOUR if index == chosen else OTHER_COLOUR
        draw.rounded_rectangle((left, top, right, bottom), radius=3 * line, outline=colour, width=line)
        if len(boxes_xyxy) > 1:
            radius = 4 * line
            centre = ((left + right) / 2, min(bottom + radius / 2, image.height - radius))
            draw.circle(centre, radius, fill=colour)
            draw.text(centre, str(index + 1), fill=INK_COLOUR, font=ImageFont.load_default(6 * line), anchor="mm")
    return np.asarray(image)
