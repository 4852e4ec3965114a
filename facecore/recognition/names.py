"""People's names: any script, always text."""

import re
import unicodedata
from pathlib import PurePath

from facecore.errors import FacecoreError
from facecore.recognition.options import MOST_NAME_CHARACTERS

_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")  # they would reorder the text around a name
_DATE_FOLDERS = re.compile(r"(?<![^/])(19|20)\d\d([-_. /]?\d\d){0,2}/")
_CAMERA_WORDS = "img|mvimg|dsc[nf]?|pxl|(whatsapp )?image|photo|pic|picture|scan|screenshot"
_NAMELESS_FILE = re.compile(rf"[\W_]*\d[\W\d_]*|_?({_CAMERA_WORDS})([ _-]*\d.*)?", re.IGNORECASE)


def checked_name(name: object) -> str:
    """Return the name in one spelling, so that the same one typed on two keyboards is one person."""
    if not isinstance(name, str):
        raise FacecoreError(f"A name is text, not {type(name).__name__}.")
    name = " ".join(unicodedata.normalize("NFC", _DIRECTION_OVERRIDES.sub("", name)).split())
    categories = set(map(unicodedata.category, name))
    if categories <= {"Cf", "Zs"}:
        raise FacecoreError("Give the person a name.")
    if categories & {"Cc", "Cs"}:
        raise FacecoreError("This name holds characters that are not text. Type it again.")
    if len(name) > MOST_NAME_CHARACTERS:
        raise FacecoreError(f"A name has at most {MOST_NAME_CHARACTERS} characters; this one has {len(name)}.")
    return name


def name_from_path(inside: PurePath, folder: PurePath | None = None) -> str:
    """Return whom a photo shows, from its path inside the folder that was given, if one was.

    That is its outermost subfolder, or else its file: `Ada/trip/1.jpg`, `Ada.jpg` and `Ada (2).jpg` all show Ada.
    Folders that are dates are passed over. A file called as by a camera, or by a number, shows the folder's person.
    """
    stem = re.sub(r" ?\(\d+\)$", "", inside.stem)
    names = _undated(inside.parent)[:1]
    if not names and folder and _NAMELESS_FILE.fullmatch(stem):
        names = _undated(folder)[-1:]
    return (names[0] if names else stem).replace("_", " ")


def _undated(folder: PurePath) -> list[str]:
    parts = folder.relative_to(folder.anchor).parts
    return _DATE_FOLDERS.sub("", "".join(f"{part}/" for part in parts)).split("/")[:-1]
