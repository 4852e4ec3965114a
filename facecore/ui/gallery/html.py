"""The Gallery tab's markup. Faces go inline, so that no file on the server holds them."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from PIL import Image

from facecore.photo import Rgb, load_photo
from facecore.recognition.entry import AS_ENROLLED, Entry
from facecore.recognition.gallery import Match
from facecore.recognition.interface import CROP
from facecore.server.photo_cache import DecodedPhoto
from facecore.server.result_files import data_url
from facecore.ui.widgets.markup import note, text

THUMBNAIL_PX, GROUP_PX = 128, 900
THUMBNAIL_SIDES = (1.1, 1.67)  # face heights: for a photo that ends at the face, and for one that leaves room
BEYOND_THE_PHOTO = 128  # grey level

_HEADS: WeakKeyDictionary[Entry, dict[str, str]] = WeakKeyDictionary()  # by version; they go when the photo does

NAMED_ELSEWHERE = "Another face in this photo is more like this person."
CHOOSERS = """
<button type="button" data-choose="photos">Add photos</button>
<button type="button" data-choose="folder">Add a folder</button>
<button type="button" data-choose="gallery">Open a gallery file</button>
<input type="file" name="photos" multiple hidden>
<input type="file" name="folder" webkitdirectory hidden>
<input type="file" name="gallery" hidden>
<span role="status"></span>
"""


def people_strip(people: Mapping[str, Sequence[Entry]]) -> str:
    if not people:
        return '<p class="note nobody">Nobody is enrolled. Try the demo, or add or drop photos here.</p>'
    cards = "".join(
        f'<button type="button" data-value="{text(name)}" title="{text(name)}">{_head(entries[0], AS_ENROLLED)}'
        f"<bdi>{text(name)}</bdi>{f'<small>{len(entries)} photos</small>' if len(entries) > 1 else ''}</button>"
        for name, entries in people.items()
    )
    return f'<div class="people">{cards}</div>'


def photo_id(entry: Entry) -> str:
    """Unlike its place in the list, it cannot come to mean another photo between two clicks."""
    return hashlib.sha256(entry.jpeg).hexdigest()[:16]


def person_photos(name: str, entries: Sequence[Entry]) -> str:
    cards = "".join(
        f'<div>{_head(entry, AS_ENROLLED)}<button type="button" data-value="{photo_id(entry)}" '
        f'title="Remove this photo" aria-label="Remove photo {number} of {text(name)}">&times;</button></div>'
        for number, entry in enumerate(entries, 1)
    )
    return f'<h3><bdi>{text(name)}</bdi></h3><div class="photos">{cards}</div>'


def probe_strip(paths: Sequence[Path]) -> str:
    cards = "".join(
        f'<button type="button" data-value="{index}" title="{label}">{_picture(load_photo(path), THUMBNAIL_PX, label)}'
        "</button>"
        for index, path in enumerate(paths)
        for label in [text(path.stem.partition("-")[2].replace("_", " "))]
    )
    return f'<p class="note">Or try a demo probe (blends, not real people)</p><div class="probes">{cards}</div>'


def labelled_group(decoded: DecodedPhoto, best: Sequence[Match], chosen: int) -> str:
    """Faces carry only numbers, since names of any length must not cover each other. Those are listed below."""
    size = np.tile(decoded.photo.shape[1::-1], 2)
    frames, names = [], []
    for index, match in enumerate(best):
        left, top, right, bottom = 100 * np.clip(np.array(match.box) / size, 0, 1)
        place = f"left:{left:.1f}%;top:{top:.1f}%;width:{right - left:.1f}%;height:{bottom - top:.1f}%"
        button = (
            f'type="button" class="{_kind(match)}" data-face="{index}" aria-pressed="{str(index == chosen).lower()}"'
        )
        frames.append(f'<button {button} style="{place}" title="{_verdict(match)}"><b>{index + 1}</b></button>')
        names.append(f"<button {button}><b>{index + 1}</b><bdi>{_verdict(match)}</bdi></button>")
    picture = _picture(decoded.preview, GROUP_PX, "Your photo, with each face numbered")
    return f'<div class="group-photo">{picture}{"".join(frames)}</div><div class="group-names">{"".join(names)}</div>'


def rankings(columns: Mapping[str, Sequence[Match]]) -> str:
    return f'<div class="rankings">{"".join(_ranking(title, matches) for title, matches in columns.items())}</div>'


def _ranking(title: str, matches: Sequence[Match]) -> str:
    best = matches[0]
    outdone = note(NAMED_ELSEWHERE) if best.score >= best.threshold and not best.accepted else ""
    rows = "".join(
        f'<li class="{_kind(match)}">{_head(match.entry, match.view)}'
        f"<div><bdi>{text(match.name)}</bdi><small>{text(match.view)}</small></div>"
        f'<div class="score">{match.score:.2f}<small>threshold {match.threshold:.2f}</small></div></li>'
        for match in matches
    )
    return (
        f'<section><header role="status"><small>{text(title)}</small>'
        f'<h3 class="{_kind(best)}"><bdi>{_verdict(best)}</bdi></h3></header>{outdone}<ol>{rows}</ol></section>'
    )


def _verdict(best: Match) -> str:
    return text(best.name if best.accepted else best.answer[0].upper() + best.answer[1:])


def _kind(match: Match) -> str:
    return "accepted" if match.accepted else "possible" if match.possible else "refused"


def _head(entry: Entry, version: str) -> str:
    """Every change to a gallery shows all its people again, so each is drawn only once."""
    drawn = _HEADS.setdefault(entry, {})
    if version not in drawn:
        drawn[version] = _picture(thumbnail(entry, version), THUMBNAIL_PX, "")
    return drawn[version]


def thumbnail(entry: Entry, version: str) -> Rgb:
    """Return the head without what lies beyond its photo, where a crop only repeats the edge."""
    crop, per_face = entry.picture(version), CROP.side_px / CROP.side
    centre, side = np.full(2, CROP.side_px / 2), THUMBNAIL_SIDES[1] * per_face
    if entry.corners:
        inside = cv2.fillConvexPoly(np.zeros(crop.shape[:2], np.uint8), np.array(entry.corners, np.int32), 1)
        crop = np.where(inside[..., None], crop, np.uint8(BEYOND_THE_PHOTO))
        face = CROP.frame.inward(np.zeros(2))
        room = 2 * cv2.pointPolygonTest(np.array(entry.corners, np.float32), face.tolist(), measureDist=True)
        if room < side:
            centre, side = face, max(room, THUMBNAIL_SIDES[0] * per_face)
    (left, top), (right, bottom) = np.rint([centre - side / 2, centre + side / 2]).astype(int)
    return crop[top:bottom, left:right]


def _picture(rgb: Rgb, side_px: int, alt: str) -> str:
    image = Image.fromarray(rgb)
    image.thumbnail((side_px * image.width // min(image.size), side_px))
    return f'<img alt="{alt}" src="{data_url(np.asarray(image), quality=85)}">'
