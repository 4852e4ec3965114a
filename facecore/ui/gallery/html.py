"""The Gallery tab's markup. Faces go inline, so that no file on the server holds them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from facecore.photo import Rgb, load_photo
from facecore.recognition.entry import AS_ENROLLED, Entry
from facecore.recognition.gallery import Match
from facecore.server.photo_cache import DecodedPhoto
from facecore.server.result_files import data_url
from facecore.ui.widgets.markup import text

THUMBNAIL_PX, GROUP_PX = 128, 900
THUMBNAIL_TRIM = 0.12  # of a crop's side, at each edge

_HEADS: WeakKeyDictionary[Entry, dict[str, str]] = WeakKeyDictionary()  # by version; they go when the photo does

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
        return '<p class="note nobody">Nobody is enrolled. Try the demo, or add photos.</p>'
    cards = "".join(
        f'<button type="button" data-value="{text(name)}" title="{text(name)}">{_head(entries[0], AS_ENROLLED)}'
        f"<bdi>{text(name)}</bdi>{f'<small>{len(entries)} photos</small>' if len(entries) > 1 else ''}</button>"
        for name, entries in people.items()
    )
    return f'<div class="people">{cards}</div>'


def probe_strip(paths: Sequence[Path]) -> str:
    cards = "".join(
        f'<button type="button" data-value="{index}" title="{label}">{_picture(load_photo(path), THUMBNAIL_PX, label)}'
        "</button>"
        for index, path in enumerate(paths)
        for label in [text(path.stem.partition("-")[2].replace("_", " "))]
    )
    return f'<p class="note">Or try a demo probe (blends, not real people)</p><div class="probes">{cards}</div>'


def labelled_group(decoded: DecodedPhoto, best: Sequence[Match]) -> str:
    """The browser draws the names, since it has fonts for every script."""
    size = np.tile(decoded.photo.shape[1::-1], 2)
    labels = []
    for face, match in zip(decoded.faces, best, strict=True):
        left, top, right, bottom = 100 * np.clip(np.array(face.box) / size, 0, 1)
        place = f"left:{left:.1f}%;top:{top:.1f}%;width:{right - left:.1f}%;height:{bottom - top:.1f}%"
        labels.append(f'<div class="face {_kind(match)}" style="{place}"><bdi>{_verdict(match)}</bdi></div>')
    picture = _picture(decoded.preview, GROUP_PX, "Your photo, with each face labelled")
    return f'<div class="group-photo">{picture}{"".join(labels)}</div>'


def rankings(columns: Mapping[str, Sequence[Match]]) -> str:
    return f'<div class="rankings">{"".join(_ranking(title, matches) for title, matches in columns.items())}</div>'


def _ranking(title: str, matches: Sequence[Match]) -> str:
    best = matches[0]
    rows = "".join(
        f'<li class="{_kind(match)}">{_head(match.entry, match.view)}'
        f"<div><bdi>{text(match.name)}</bdi><small>{text(match.view)}</small></div>"
        f'<div class="score">{match.score:.2f}<small>threshold {match.threshold:.2f}</small></div></li>'
        for match in matches
    )
    return (
        f'<section><header role="status"><small>{text(title)}</small>'
        f'<h3 class="{_kind(best)}"><bdi>{_verdict(best)}</bdi></h3></header><ol>{rows}</ol></section>'
    )


def _verdict(best: Match) -> str:
    return text(best.name) if best.accepted else "No match"


def _kind(match: Match) -> str:
    return "accepted" if match.accepted else "refused"


def _head(entry: Entry, version: str) -> str:
    """Every change to a gallery shows all its people again, so each is drawn only once."""
    drawn = _HEADS.setdefault(entry, {})
    if version not in drawn:
        crop = entry.picture(version)
        trim = round(THUMBNAIL_TRIM * len(crop))
        drawn[version] = _picture(crop[trim:-trim, trim:-trim], THUMBNAIL_PX, "")
    return drawn[version]


def _picture(rgb: Rgb, side_px: int, alt: str) -> str:
    image = Image.fromarray(rgb)
    image.thumbnail((side_px * image.width // min(image.size), side_px))
    return f'<img alt="{alt}" src="{data_url(np.asarray(image), quality=85)}">'
