"""Age everyone in a photo by the same number of years."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from facecore.aging.ager import age_study
from facecore.aging.minors import youngest_in_whole_photo
from facecore.aging.options import GROUP_OPTIONS, YEARS_RANGE, documenting
from facecore.aging.outputs.timeline import Progress
from facecore.errors import FacecoreError
from facecore.face.face import AGE_RANGE, Face, checked_number
from facecore.photo import Alpha, Rgb

HOLD_BACK_YEARS = 2  # at a time, for a face that would look like a child


def age_after(age: float, years: float) -> float:
    """Return the age that a member of a group is aimed at. Nobody goes back past 18, so a child stays as it is."""
    return float(np.clip(age + years, youngest_in_whole_photo(age), AGE_RANGE[1]))


@documenting(GROUP_OPTIONS)
def reage_group(faces: Sequence[Face], years: float, *, progress: Progress = iter, **options: Any) -> Rgb:
    """Return the faces' photo with each of them older by some years, or younger by a negative number.

    Nobody is taken back past 18, or so far as to look under 18.
    """
    return aged_group(faces, years, None, progress, options)[0]


def aged_group(
    faces: Sequence[Face], years: float, alpha: Alpha | None, progress: Progress, options: dict[str, Any]
) -> tuple[Rgb, Alpha | None, list[float]]:
    """Return the aged photo, its transparency moved with each head, and the age that each face was given."""
    if unsuited := [name for name in options if name not in GROUP_OPTIONS]:
        raise FacecoreError(f"A group takes only {', '.join(GROUP_OPTIONS)}, not {unsuited[0]}.")
    years = checked_number("number of years", years, YEARS_RANGE)
    if not isinstance(faces, Sequence) or not faces or not all(isinstance(face, Face) for face in faces):
        raise FacecoreError("Give a list of one or more faces, as facecore.find_faces(photo) returns.")
    picture = faces[0].photo
    if not all(face.photo is picture or np.array_equal(face.photo, picture) for face in faces):
        raise FacecoreError("The faces of a group must all come from one photo.")
    # Each head is aged in the picture that the last one left, so where two overlap neither undoes the other.
    # The largest is likely to be in front, and goes last.
    picture, ages = picture.copy(), {}
    for face in progress(sorted(faces, key=lambda face: face.frame.scale)):
        frames = dict.fromkeys([*face.neighbours, *(other.frame for other in faces)])
        neighbours = tuple(frame for frame in frames if frame != face.frame)
        afresh = replace(face, photo=picture, neighbours=neighbours)
        target = age_after(face.age, years)
        while (study := age_study(afresh, target, **options)).is_portrait:
            target = min(target + HOLD_BACK_YEARS, face.age)  # at its own age a face is left as it is
        picture[study.changed.slices] = study.aged(study.excerpt(study.changed, study.changed.longer_side))
        alpha, ages[face] = study.moved(alpha), target
    return picture, alpha, [ages[face] for face in faces]
