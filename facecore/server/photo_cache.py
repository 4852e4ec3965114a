"""Visitors' decoded photos and found faces, in a cache of bounded size.

A visitor's session holds only a Selection, which says how to make its DecodedPhoto again. So that can be dropped at
any time, when the tab closes or others need the room, at the cost of reading the upload once more.
"""

import copy
import math
import threading
import uuid
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from cachetools import LRUCache, TTLCache

from facecore import Face, find_face_at, find_faces
from facecore.errors import FacecoreError
from facecore.photo import Alpha, Rgb, load_alpha, load_photo, read_photo_file
from facecore.server.clips import holds_video, preview_in, visitors_clip
from facecore.server.limits import KEEP_SECONDS, WORKING_BYTES
from facecore.server.result_files import fit_screen

FACE_WORK_BYTES = 40 * 2**20  # what the engine caches inside a face that it has aged
MOST_REMOVED = 1000  # far more than the jobs that can be running or waiting
EXPIRED = "Your photo has been deleted from the server. Add it again."


@dataclass(frozen=True)
class Selection:
    """An upload, the clicks that found faces missed at first, and the index of the face chosen."""

    session: str
    upload: Path
    clicks_xy: tuple[tuple[float, float], ...] = ()
    chosen: int = 0
    id: uuid.UUID = field(default_factory=uuid.uuid4)
    arrival: str = ""  # how the page announced it
    corrections: tuple[tuple[int, tuple[float, str]], ...] = ()  # the age and sex of each face chosen earlier, by index
    showings: int = 0  # counts the page's loads, so that each is a change
    at: float | None = None  # the second of a video that stands for it, if the visitor has chosen one

    @property
    def is_video(self) -> bool:
        return holds_video(self.upload)

    @property
    def person(self) -> str:
        return self.person_at(self.chosen)

    def person_at(self, index: int) -> str:
        """Name a face, among all that the visitor ever adds."""
        return f"{self.id}/{index}"

    @property
    def cache_key(self) -> "Selection":
        """One decoded photo serves the upload through all its clicks and choices."""
        return Selection(self.session, self.upload, id=self.id)

    def alpha(self) -> Alpha | None:
        """Read the upload's transparency. Only downloads need it, so it is not cached."""
        return None if self.is_video else load_alpha(read_photo_file(self.upload))


@dataclass(frozen=True, eq=False)
class DecodedPhoto:
    photo: Rgb
    preview: Rgb
    faces: tuple[Face, ...]
    clicks_xy: tuple[tuple[float, float], ...] = ()
    chosen: int | None = None
    face: Face | None = None  # a working copy of the chosen face, so that a group holds cached work for one only
    moment: tuple[float, float] | None = None  # for a frame of a video: its time and the video's length, in seconds

    @classmethod
    def read(cls, selection: Selection) -> "DecodedPhoto":
        if not selection.upload.exists():
            raise FacecoreError(EXPIRED)
        if selection.is_video:
            frame = preview_in(clip := visitors_clip(selection.upload), selection.at)
            faces = tuple(map(replace, frame.faces))  # without the work that choosing the frame left in them
            return cls(frame.rgb, fit_screen(frame.rgb), faces, moment=(frame.seconds, float(clip.seconds)))
        photo = load_photo(selection.upload)
        return cls(photo, fit_screen(photo), tuple(find_faces(photo)))

    @property
    def nbytes(self) -> int:
        return self.photo.nbytes + self.preview.nbytes + FACE_WORK_BYTES

    @property
    def preview_zoom(self) -> float:
        return max(self.preview.shape[:2]) / max(self.photo.shape[:2])

    def face_under(self, x: float, y: float) -> int | None:
        """Return the index of the smallest face whose box holds a point of the photo."""
        hits = {
            index: right - left
            for index, (left, top, right, bottom) in enumerate(face.box for face in self.faces)
            if left <= x <= right and top <= y <= bottom
        }
        return min(hits, key=hits.__getitem__, default=None)

    def choosing(self, index: int) -> "DecodedPhoto":
        if index == self.chosen or not self.faces:
            return self
        return replace(self, chosen=index, face=copy.deepcopy(self.faces[index], {id(self.photo): self.photo}))

    def nearest_face(self, x: float, y: float) -> int:
        return min(range(len(self.faces)), key=lambda index: math.dist(self.faces[index].box_centre, (x, y)))

    def searched_at(self, xy: tuple[float, float]) -> "DecodedPhoto":
        """Return a copy with the face at a point added, unless that is one it already has."""
        found = find_face_at(self.photo, xy)
        new = (found,) if self.face_under(*found.box_centre) is None else ()
        return replace(self, faces=self.faces + new, clicks_xy=(*self.clicks_xy, xy))


class PhotoCache:
    def __init__(self, capacity_bytes: int = WORKING_BYTES) -> None:
        self._cache: LRUCache[Selection, DecodedPhoto] = LRUCache(
            capacity_bytes, getsizeof=lambda decoded: decoded.nbytes
        )
        self._removed: TTLCache[uuid.UUID, None] = TTLCache(MOST_REMOVED, KEEP_SECONDS)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._cache)

    def of(self, selection: Selection) -> DecodedPhoto:
        with self._lock:
            decoded = self._cache.get(selection.cache_key)
        if decoded is None:
            decoded = DecodedPhoto.read(selection)
        for xy in selection.clicks_xy[len(decoded.clicks_xy) :]:
            decoded = decoded.searched_at(xy)
        decoded = decoded.choosing(selection.chosen)
        with self._lock:
            if selection.id not in self._removed and selection.upload.exists():  # it may have gone meanwhile
                self._cache[selection.cache_key] = decoded
        return decoded

    def shrink(self, most_bytes: int, sparing: Set[Selection]) -> None:
        """Drop the least recently used photos until the rest fit. The spared ones stay, and do not count."""
        with self._lock:
            spared = {key: self._cache.pop(key) for key in sparing if key in self._cache}
            while self._cache and self._cache.currsize > most_bytes:
                self._cache.popitem()
            self._cache.update(spared)

    def forget(self, selection: Selection | None) -> None:
        """Drop a photo for good: a job that is still at work on it cannot bring it back."""
        if selection is not None:
            with self._lock:
                self._cache.pop(selection.cache_key, None)
                self._removed[selection.id] = None

    def forget_session(self, session: str) -> None:
        self._forget_where(lambda key: key.session == session)

    def sweep(self) -> None:
        """A photo goes from memory with its file, however recently it was used."""
        self._forget_where(lambda key: not key.upload.exists())

    def _forget_where(self, is_due: Callable[[Selection], bool]) -> None:
        with self._lock:
            for key in list(filter(is_due, self._cache)):
                del self._cache[key]
