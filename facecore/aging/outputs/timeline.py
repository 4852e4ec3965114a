"""A life in one view: a strip of decades, and an animation through every year."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import cv2
import numpy as np

from facecore.aging.ager import AgeStudy, age_study, portrait_box
from facecore.aging.options import OPTIONS, SLIDER_AGE_RANGE, documenting
from facecore.captions import captioned, strip
from facecore.errors import FacecoreError
from facecore.face.face import AGE_RANGE, Face, checked_number
from facecore.geometry.box import Box
from facecore.photo import Rgb, as_jpeg, save_animation

Progress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]  # wraps the steps of a long job, as tqdm does

SHOULDERS = np.array([[-1.4, -1.3], [1.4, -1.3], [-1.4, 1.5], [1.4, 1.5]])  # in face heights
# Years between are blended. A child's face moves faster, so it is rendered more often, or it would show double.
RENDERED_AGES = (*range(0, 20, 2), *range(20, 101, 5))
SIZE_PX, SIZE_RANGE = 512, (64, 1536)
FRAME_MS, HELD_FRAMES = 80, 10  # a year lasts one frame, and each end of the life is held
REWIND_YEARS = 3  # per frame, on the way back to the start of the loop


@dataclass(frozen=True, eq=False)
class Timeline:
    """One face at rising ages, all framed alike."""

    ages: tuple[float, ...]
    pictures: tuple[Rgb, ...] = field(repr=False)
    is_portrait: bool

    def at(self, age: float) -> Rgb:
        """Return the face at any age in the span, blended from the two nearest that were rendered."""
        age = checked_number("age", age, (self.ages[0], self.ages[-1]))
        place = float(np.interp(age, self.ages, range(len(self.ages))))
        earlier, later, share = self.pictures[math.floor(place)], self.pictures[math.ceil(place)], place % 1
        return np.asarray(cv2.addWeighted(earlier, 1 - share, later, share, 0))

    def decades(self) -> dict[float, Rgb]:
        """Return the first age, each decade after it, and the last age."""
        ends = self.ages[0], self.ages[-1]
        return {age: self.at(age) for age in self.ages if age % 10 == 0 or age in ends}

    def strip(self) -> Rgb:
        return strip((f"{age:g}", picture) for age, picture in self.decades().items())

    def frames(self) -> list[Rgb]:
        """Return one loop: through every year, then quickly back, so that it never jumps."""
        first, last = self.ages[0], self.ages[-1]
        years = [captioned(self.at(age), f"{age:.0f}") for age in np.linspace(first, last, math.ceil(last - first) + 1)]
        return [*years[:1] * HELD_FRAMES, *years, *years[-1:] * HELD_FRAMES, *years[::-REWIND_YEARS]]

    def save_animation(self, path: str | os.PathLike[str], *, origin: str = "") -> None:
        """Write a looping WebP or GIF, or an MP4, by the name's suffix."""
        save_animation(self.frames(), path, FRAME_MS, origin=origin)

    def _repr_jpeg_(self) -> bytes:
        """Show the strip in a notebook."""
        return as_jpeg(self.strip())


@documenting(OPTIONS)
def timeline(
    face: Face,
    first: float = SLIDER_AGE_RANGE[0],
    last: float = SLIDER_AGE_RANGE[1],
    *,
    size: int = SIZE_PX,
    progress: Progress = iter,
    **options: Any,
) -> Timeline:
    """Age a face through a span of years. `size` is each picture's longer side.

    If any of its ages is a head-and-neck portrait, as one that goes back to under 18 is, they all are.
    """
    first, last = checked_number("first age", first, AGE_RANGE), checked_number("last age", last, AGE_RANGE)
    if first >= last:
        raise FacecoreError(f"A timeline's first age must be below its last, and {first:g} is not below {last:g}.")
    size = round(checked_number("size", size, SIZE_RANGE))
    ages = (first, *(age for age in RENDERED_AGES if first < age < last), last)
    pictures: list[Rgb] = []
    is_portrait = False

    # Every age has this much: a new body may go on below the photo, but a child's own cannot.
    shared = age_study(face, face.age, frame=options.get("frame", OPTIONS["frame"].default)).box

    def framed(study: AgeStudy) -> Rgb:
        box = portrait_box(face) if is_portrait else Box.around(face.frame.outward(SHOULDERS), 0, face.photo.shape)
        return study.aged(study.excerpt(box.within(shared), size))

    for age in progress(ages):
        study = age_study(face, age, **options)
        if study.is_portrait and not is_portrait:
            is_portrait = True
            pictures = [framed(age_study(face, earlier, **options)) for earlier in ages[: len(pictures)]]
        pictures.append(framed(study))
    return Timeline(ages, tuple(pictures), is_portrait)
