"""Age everyone in a photo by the same number of years, or each to an age of their own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from facecore.aging.ager import AgeStudy, age_study
from facecore.aging.minors import youngest_in_whole_photo
from facecore.aging.options import GROUP_OPTIONS, YEARS_RANGE, documenting
from facecore.aging.outputs.timeline import Progress
from facecore.aging.sketch import Sketch
from facecore.errors import FacecoreError, naming
from facecore.face.face import AGE_RANGE, Face, checked_number
from facecore.photo import Alpha, Rgb

HOLD_BACK_YEARS = 2  # at a time, for a face that would look like a child


def age_after(age: float, years: float) -> float:
    """Return the age that a member of a group is aimed at. Nobody goes back past 18, so a child stays as it is."""
    return float(np.clip(age + years, youngest_in_whole_photo(age), AGE_RANGE[1]))


@dataclass(frozen=True, eq=False)
class Member:
    """A face of a group, with what is asked of it alone."""

    face: Face
    target: float | None = None  # None follows the group's years
    is_left_out: bool = False
    sketch: Sketch | None = None


@documenting(GROUP_OPTIONS)
def reage_group(
    faces: Sequence[Face],
    years: float,
    *,
    targets: Mapping[Face, float] | None = None,
    progress: Progress = iter,
    **options: Any,
) -> Rgb:
    """Return the faces' photo with each of them older by some years, or younger by a negative number.

    `targets` gives some of the faces an age of their own. A face that is not in the list stays as it is. Nobody is
    taken back past 18, or so far as to look under 18.
    """
    if not isinstance(faces, Sequence) or not faces or not all(isinstance(face, Face) for face in faces):
        raise FacecoreError("Give a list of one or more faces, as facecore.find_faces(photo) returns.")
    if not isinstance(targets := targets or {}, Mapping) or not all(face in faces for face in targets):
        raise FacecoreError("Give the targets as a dictionary of ages, by faces that are in the list.")
    return aged_group([Member(face, targets.get(face)) for face in faces], years, None, progress, options)[0]


def aged_group(
    members: Sequence[Member], years: float, alpha: Alpha | None, progress: Progress, options: dict[str, Any]
) -> tuple[Rgb, Alpha | None, list[float | None]]:
    """Return the aged photo, its transparency moved with each head, and the age that each member was given."""
    if unsuited := [name for name in options if name not in GROUP_OPTIONS]:
        raise FacecoreError(f"A group takes only {', '.join(GROUP_OPTIONS)}, not {unsuited[0]}.")
    years = checked_number("number of years", years, YEARS_RANGE)
    picture = members[0].face.photo
    if not all(member.face.photo is picture or np.array_equal(member.face.photo, picture) for member in members):
        raise FacecoreError("The faces of a group must all come from one photo.")
    if not (taken := [member for member in members if not member.is_left_out]):
        raise FacecoreError("Every face is left out, so there is nobody to age.")
    # Each head is aged in the picture that the last one left, so where two overlap neither undoes the other.
    # The largest is likely to be in front, and goes last.
    picture, ages = picture.copy(), {}
    for member in progress(sorted(taken, key=lambda member: member.face.frame.scale)):
        frames = dict.fromkeys([*member.face.neighbours, *(other.face.frame for other in members)])
        neighbours = tuple(frame for frame in frames if frame != member.face.frame)
        afresh = replace(member, face=replace(member.face, photo=picture, neighbours=neighbours))
        with naming(f"Face {members.index(member) + 1}"):
            study, ages[member] = _whole_photo_study(afresh, years, options)
        picture[study.changed.slices] = study.aged(study.excerpt(study.changed, study.changed.longer_side))
        alpha = study.moved(alpha)
    return picture, alpha, [ages.get(member) for member in members]


def _whole_photo_study(member: Member, years: float, options: dict[str, Any]) -> tuple[AgeStudy, float]:
    """A face that follows the years is held back until it looks adult. A target of its own is refused instead."""
    face = member.face
    target = age_after(face.age, years) if member.target is None else member.target
    while (study := age_study(face, target, sketch=member.sketch, **options)).is_portrait:
        if member.target is not None or target == face.age:
            raise FacecoreError(
                f"At {target:g} it would look under 18, which a group cannot show. Choose an older age."
            )
        target = min(target + HOLD_BACK_YEARS, face.age)  # at its own age a face is left as it is
    return study, target
