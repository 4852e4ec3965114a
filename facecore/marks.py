"""The marks that say that a file is facecore's work, and from which photo it was made."""

import mmap
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image

ALTERED_NOTE = "Altered with facecore: this is not a real photograph."
ALTERED_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" Iptc4xmpExt:DigitalSourceType='
    '"http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"/></rdf:RDF></x:xmpmeta>'
)
_ORIGIN_LABEL = " Origin: "
_NOTE = re.compile(f"{re.escape(ALTERED_NOTE)}(?:{_ORIGIN_LABEL}([0-9a-f-]+)\\.)?".encode())


def altered_note(origin: str = "") -> str:
    """`origin` tells the photo from others of its name, in hexadecimal digits and dashes."""
    return ALTERED_NOTE + (f"{_ORIGIN_LABEL}{origin}." if origin else "")


def altered_marks(origin: str = "") -> dict[str, Any]:
    """Return the metadata that every picture carries, as options of Pillow's `save`."""
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = "facecore"
    exif[ExifTags.Base.ImageDescription] = altered_note(origin)
    return {"exif": exif.tobytes(), "xmp": ALTERED_XMP.encode()}


def marked_origin(path: Path) -> str | None:
    """Return the origin in a file that facecore wrote, which may be empty; None for any other file."""
    try:
        if not path.is_file():
            return None
        if path.suffix.lower() == ".zip":  # its first picture speaks for it
            with zipfile.ZipFile(path) as archive, archive.open(archive.infolist()[0]) as member:
                return _origin_in(member.read(2**16))
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return _origin_in(content)
    except (OSError, ValueError, IndexError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None


def _origin_in(content: bytes | mmap.mmap) -> str | None:
    note = _NOTE.search(content)
    return (note[1] or b"").decode() if note else None
