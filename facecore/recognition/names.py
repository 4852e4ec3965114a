"""People's names: any script, always text."""

import re
import unicodedata
from pathlib import PurePath

from facecore.errors import FacecoreError
from facecore.recognition.options import MOST_NAME_CHARACTERS

_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")  # they would reorder the text around a name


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


def name_from_path(inside_folder: PurePath) -> str:
    """Return whom a photo shows: `Ada/1.jpg`, `Ada.jpg` and `Ada (2).jpg` all show Ada.

    Other numbers stay, or `IMG_1.jpg` and `IMG_2.jpg` would become one person.
    """
    name = inside_folder.parent.name or re.sub(r" ?\(\d+\)$", "", inside_folder.stem)
    return name.replace("_", " ")
