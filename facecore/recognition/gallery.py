"""People enrolled by name, and the search for a face among them."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from facecore.bundle import NETWORK_THREADS, default_bundle
from facecore.errors import FacecoreError
from facecore.face.angles import mesh_yaw, mesh_yaws
from facecore.face.face import Face, check_face, checked_number
from facecore.recognition import storage
from facecore.recognition.download import try_once
from facecore.recognition.entry import TURNED, Entry
from facecore.recognition.interface import Sample
from facecore.recognition.methods import best_at_hand, recogniser_of, thresholds_of
from facecore.recognition.names import checked_name
from facecore.recognition.options import HELPED_BY_VIEWS, MOST_PEOPLE, MOST_PHOTOS, STRICTNESSES, USUAL_STRICTNESS

SHORTLISTED_VIEWS = 2  # those on either side of the probe's yaw
TEMPLATE_VERSION = 3  # raise it when a change to the code, and not to the bundle, changes templates

Progress = Callable[[Sequence[Entry]], Iterable[Entry]]  # as tqdm is


@dataclass(frozen=True)
class Match:
    """A score means nothing without its threshold, and is no probability. Only the best match can be an answer."""

    name: str
    score: float
    accepted: bool  # the answer is this name
    threshold: float
    view: str  # the version that matched, such as "turned 45° left"
    entry: Entry = field(repr=False, compare=False)
    possible: bool  # the answer is "possibly" this name; never together with `accepted`
    box: tuple[float, float, float, float]  # of the face that was looked for: left, top, right and bottom in its photo
    method: str  # the recogniser that answered

    @property
    def answer(self) -> str:
        """The name, "possibly" the name, or "no match"."""
        return self.name if self.accepted else f"possibly {self.name}" if self.possible else "no match"

    def picture(self) -> np.ndarray:
        """Return the version of the enrolled photo that matched."""
        return self.entry.picture(self.view)


class Gallery:
    """`method` is "sface", "learnt", "mrh" or "pca"; by default SFace, which is downloaded on first use unless
    `download` is False, and `learnt` without it.

    `views` adds the paper's six synthetic views of each photo, by default where they help. `aged` adds older
    versions. A gallery may be used from several threads.
    """

    def __init__(
        self,
        method: str | None = None,
        views: bool | None = None,
        aged: bool = False,
        *,
        most_people: int = MOST_PEOPLE,
        most_photos: int = MOST_PHOTOS,
        download: bool = True,
    ) -> None:
        self._limits, self._download = (most_people, most_photos), download
        self._people: dict[str, tuple[Entry, ...]] = {}
        self._lock = threading.RLock()
        self._configure(method, views, aged)

    def _configure(self, method: str | None, views: bool | None, aged: bool) -> None:
        if not isinstance(views, bool | None) or not isinstance(aged, bool):
            raise FacecoreError(f"views and aged are True or False, not {views!r} and {aged!r}.")
        if method is None and self._download:
            try_once()
        self.method = best_at_hand() if method is None else method
        self._recogniser = recogniser_of(self.method, default_bundle())
        self.views, self.aged = self.method in HELPED_BY_VIEWS if views is None else views, aged
        self.settings = storage.Settings(method=method, views=views, aged=aged)

    def using(self, method: str | None = None, views: bool | None = None, aged: bool = False) -> "Gallery":
        """Return the same people under other settings, with defaults for the rest. Both share every change."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._configure(method, views, aged)
        return other

    def __getstate__(self) -> dict[str, Any]:
        """Pickle and deep-copy the people and settings. The lock and the recogniser are made again."""
        state = {name: value for name, value in vars(self).items() if name not in ("_lock", "_recogniser")}
        return state | {"_people": self.people}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock(), _recogniser=recogniser_of(state["method"], default_bundle()))

    def __len__(self) -> int:
        return len(self._people)

    @property
    def people(self) -> dict[str, tuple[Entry, ...]]:
        """Each name with its photos, in the order enrolled."""
        with self._lock:
            return dict(self._people)

    def enrol(self, name: str, face: Face) -> bool:
        """Add a photo of a person, new or known. Return False if they already have this very photo."""
        check_face("the photo", face)
        name, entry = checked_name(name), Entry.of(face)
        self._check_room({name: (entry,)})
        self._prepare(entry)
        return self._add({name: (entry,)}) > 0

    def merge(self, other: "Gallery") -> int:
        """Add all of another gallery's photos, or none if they do not fit. Return how many were new.

        A photo that this gallery already has, under whatever name, stays where it is.
        """
        with self._lock:
            held = {entry.jpeg for entries in self._people.values() for entry in entries}
            new = {name: [e for e in entries if e.jpeg not in held] for name, entries in other.people.items()}
            return self._add({name: entries for name, entries in new.items() if entries})

    def restore(self, people: storage.People) -> None:
        """Hold just these people again, as `people` gave them earlier."""
        with self._lock:
            self._people.clear()
            self._people.update({name: tuple(entries) for name, entries in people.items()})

    def rename(self, old: str, new: str) -> None:
        with self._lock:
            old, new = self._known(old), checked_name(new)
            if new != old and new in self._people:
                raise FacecoreError(f"Someone else is already called {new}. Choose another name, or merge the two.")
            self.restore({new if name == old else name: entries for name, entries in self._people.items()})

    def merge_people(self, name: str, into: str) -> None:
        """Move all of a person's photos to another person, who is the same one."""
        with self._lock:
            name, into = self._known(name), self._known(into)
            if name == into:
                raise FacecoreError(f"{name} cannot be merged with {into}: choose someone else.")
            self._add({into: self._people.pop(name)})

    def remove(self, name: str, photo: int | None = None) -> None:
        """Remove a person, or only one of their photos, numbered from 1. A person goes with their last photo."""
        with self._lock:
            entries = self._people[name := self._known(name)]
            if photo is not None and photo not in range(1, len(entries) + 1):
                raise FacecoreError(f"There is no photo {photo!r}: {name} has {len(entries)}, numbered from 1.")
            self._people[name] = tuple(e for number, e in enumerate(entries, 1) if photo not in (None, number))
            if not self._people[name]:
                del self._people[name]

    def prepare(self, progress: Progress = iter) -> None:
        """Make the templates that these settings need and the photos lack. `identify` would, but without progress."""
        entries = [entry for entries in self.people.values() for entry in entries]
        if lacking := [entry for entry in entries if entry.lacks(self.method, entry.versions(self.views, self.aged))]:
            # Views and aged versions need the large networks, of which a second copy is not worth its memory.
            threads = NETWORK_THREADS.get() if self.views or self.aged else 1
            steps, cores = progress(lacking), ThreadPoolExecutor(2, initializer=lambda: NETWORK_THREADS.set(threads))
            try:
                list(zip(steps, cores.map(self._prepare, lacking), strict=True))
            finally:
                cores.shutdown(cancel_futures=True)  # after an error or Ctrl+C, only the photos under way are finished

    def identify_all(
        self, faces: Iterable[Face], top: int = 5, strictness: str = USUAL_STRICTNESS
    ) -> list[list[Match]]:
        """Identify the faces of one photo. Of two that get the same answer, only the more alike keeps it."""
        results, taken = [self.identify(face, top, strictness) for face in faces], set()
        for matches in sorted(filter(None, results), key=lambda matches: -matches[0].score):
            if (best := matches[0]).name in taken:
                matches[0] = replace(best, accepted=False, possible=False)
            elif best.accepted or best.possible:
                taken.add(best.name)
        return results

    def identify(self, face: Face, top: int = 5, strictness: str = USUAL_STRICTNESS) -> list[Match]:
        """Return the people most like a face, best first, one match each. The first holds the answer.

        `strictness` is "strict", "normal" or "lenient": the more lenient, the more people and strangers are named.
        """
        top = int(checked_number("number of matches", top, (1, MOST_PEOPLE)))
        if not isinstance(strictness, str) or strictness not in STRICTNESSES:
            raise FacecoreError(f"The strictness must be one of {', '.join(STRICTNESSES)}, not {strictness!r}.")
        check_face("the photo", face)
        probe = self._recogniser.template(Sample.of(face))
        self.prepare()
        far_views = sorted(TURNED, key=lambda version: abs(TURNED[version] - face.yaw))[SHORTLISTED_VIEWS:]
        shortlist = [
            (name, entry, version)
            for name, entries in self.people.items()
            for entry in entries
            for version in self._prepare(entry)
            if version not in far_views
        ]
        if not shortlist:
            return []
        scores = self._recogniser.scores(probe, [entry.templates[self.method][v] for _, entry, v in shortlist])
        thresholds = thresholds_of(self.method, default_bundle())
        handicaps = thresholds.handicaps(mesh_yaw(face.yaw), mesh_yaws([entry.yaw for _, entry, _ in shortlist]))
        scores -= handicaps.clip(min=0) if self.views else handicaps  # views have already made up for a turn
        limits = thresholds.at(len(shortlist), strictness)
        matches: dict[str, Match] = {}
        for row in np.argsort(-scores, kind="stable"):
            (name, entry, version), score = shortlist[row], float(scores[row])
            if name not in matches:
                matches[name] = Match(name, score, False, limits.named, version, entry, False, face.box, self.method)
                if len(matches) > top:
                    break
        best, *others = matches.values()
        accepted = best.score >= limits.named
        possible = not accepted and bool((others[0].score if others else -np.inf) < limits.rival_under(best.score))
        return [replace(best, accepted=accepted, possible=possible), *others[: top - 1]]

    def save(self, path: str | os.PathLike[str], *, templates: bool = True) -> None:
        """Write the gallery, whole or not at all. Without templates the file is smaller, and slower to open."""
        storage.write(Path(path), self.people, self.settings, self._maker() if templates else None)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        method: str | None = None,
        views: bool | None = None,
        aged: bool | None = None,
        *,
        most_people: int = MOST_PEOPLE,
        most_photos: int = MOST_PHOTOS,
        download: bool = True,
    ) -> "Gallery":
        """Open a saved gallery with its settings, or with those given in their place.

        Where a saved SFace cannot be had, `learnt` stands in.
        """
        with storage.opened(Path(path), most_people, most_photos) as file:
            saved = file.index.settings
            in_use = method or (None if saved.method == "sface" else saved.method)
            views, aged = saved.views if views is None else views, saved.aged if aged is None else aged
            gallery = cls(in_use, views, aged, most_people=most_people, most_photos=most_photos, download=download)
            gallery.settings.method = method or saved.method
            gallery._people.update(file.people(gallery._maker()))
        return gallery

    def _maker(self) -> storage.TemplateMaker:
        made_by = f"{self.method} {TEMPLATE_VERSION} {default_bundle().digest()}"
        return storage.TemplateMaker(self.method, made_by, self._recogniser.code_type)

    def _prepare(self, entry: Entry) -> list[str]:
        versions = entry.versions(self.views, self.aged)
        entry.prepare(self.method, self._recogniser, versions)
        return versions

    def _known(self, name: str) -> str:
        if (name := checked_name(name)) not in self._people:
            raise FacecoreError(f"Nobody in the gallery is called {name}.")
        return name

    def _check_room(self, offered: storage.People) -> dict[str, list[Entry]]:
        """Return those of the photos that are new, if they fit."""
        with self._lock:
            held = {(name, entry.jpeg) for name in offered for entry in self._people.get(name, ())}
            new = {name: [e for e in entries if (name, e.jpeg) not in held] for name, entries in offered.items()}
            people = len(self._people) + sum(name not in self._people for name in new)
            photos = sum(map(len, self._people.values())) + sum(map(len, new.values()))
        for count, limit, things in zip((people, photos), self._limits, ("people", "photos"), strict=True):
            if count > limit:
                raise FacecoreError(f"The gallery is full: it holds at most {limit:,} {things}. Remove someone first.")
        return new

    def _add(self, offered: storage.People) -> int:
        with self._lock:
            new = self._check_room(offered)
            self._people.update({name: (*self._people.get(name, ()), *entries) for name, entries in new.items()})
        return sum(map(len, new.values()))
