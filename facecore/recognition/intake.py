"""Enrol photos that nobody is looking at, as a batch must, and keep account of each."""

from collections import Counter
from dataclasses import dataclass, field

from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.face.finder import require_faces
from facecore.photo import PhotoSource
from facecore.recognition.entry import Entry
from facecore.recognition.gallery import Gallery
from facecore.recognition.likeness import any_stranger
from facecore.recognition.names import checked_name

BYSTANDER_SHARE = 0.6  # of the largest face's height; a second face any larger might be the one meant


class GroupPhotoError(FacecoreError):
    """Someone has to say which face is meant."""


@dataclass
class Intake:
    """One batch. A name that the user typed is believed; one that was read from a path must fit the face."""

    gallery: Gallery
    names_are_typed: bool
    added: Counter[str] = field(default_factory=Counter)  # photos, by name
    doubts: list[str] = field(default_factory=list)

    def enrol(self, label: str, name: str, photo: PhotoSource) -> None:
        """Enrol the photo's subject, or raise the reason to skip it. `label` is what a doubt calls the photo."""
        self.enrol_face(label, checked_name(name), _subject_of(photo))

    def enrol_face(self, label: str, name: str, face: Face) -> None:
        name, entry, people = checked_name(name), Entry.of(face), self.gallery.people
        if holders := [held for held, entries in people.items() if any(e.jpeg == entry.jpeg for e in entries)]:
            raise FacecoreError(f"This photo is already in the gallery, as {holders[0]}.")
        is_stranger = any_stranger([entry], people.get(name, ()))
        if is_stranger and not self.names_are_typed:
            raise FacecoreError(
                f"This looks like someone other than the person enrolled as {name}. To name people by their files, "
                "give the folder that holds those. If it is the same person, add it again and give the name."
            )
        self.added[name] += self.gallery.enrol(name, face)
        if is_stranger:
            self.doubts.append(_doubt(label, name))

    def merge(self, label: str, other: Gallery) -> int:
        """Add another gallery's photos, and return how many were new."""
        held = self.gallery.people
        added = self.gallery.merge(other)
        for name, entries in self.gallery.people.items():
            if name in held and any_stranger(entries[len(held[name]) :], held[name]):
                self.doubts.append(_doubt(label, name))
        return added


def _subject_of(photo: PhotoSource) -> Face:
    subject, *others = require_faces(photo)
    if others and others[0].frame.scale > BYSTANDER_SHARE * subject.frame.scale:
        raise GroupPhotoError(f"This photo shows {len(others) + 1} faces. Crop it to the one that is meant.")
    return subject


def _doubt(label: str, name: str) -> str:
    return f"{label} was added to {name}, but looks like someone else. If it is, remove that photo and enrol it apart."
