"""Tell a JPEG that lacks only its end marker from one that lacks pixels. A decoder fills in for both."""

import io
import re

from PIL import Image

END = b"\xff\xd9"
# Data that means something wherever a scan breaks off, also at any of the eight restart markers.
_FILLER = b"".join(bytes(range(170, 0, -1)) + bytes([0xFF, 0xD0 + number]) for number in (*range(8), 0))
_FRAME, _SCAN = re.compile(rb"\xff[\xc0-\xc2]\x00[\x0b-\x14]\x08"), re.compile(rb"\xff\xda\x00[\x08-\x0e]")
_COEFFICIENTS = 64


def with_end_marker(jpeg: bytes) -> bytes:
    """Return the file with its end marker restored. Raise ValueError if more than that is missing."""
    body = jpeg.removesuffix(END[:1])
    if not _has_every_scan(body) or _pixels(body + END) != _pixels(body + _FILLER + END):
        raise ValueError("the picture depends on data that is missing")
    return body + END


def _has_every_scan(jpeg: bytes) -> bool:
    """A progressive JPEG is complete when each component's coefficients have been sent down to their last bit."""
    *_, frame = _FRAME.finditer(jpeg)  # a thumbnail's comes earlier
    unsent = _COEFFICIENTS * jpeg[frame.end() + 4]
    for scan in _SCAN.finditer(jpeg, frame.end()):
        header = jpeg[scan.end() : scan.end() + scan[0][-1] - 2]
        components, *_, first, last, bits = header
        if bits & 0x0F == 0:
            unsent -= components * (last - first + 1)
    return unsent == 0


def _pixels(jpeg: bytes) -> bytes:
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).tobytes()
