"""A child's face is never put on an adult's body: what looks under 18, and younger than its input, is a portrait."""

import numpy as np

from facecore.aging.render.change import Canvas, rendered_view
from facecore.aging.render.repaint import Painter
from facecore.aging.schedule import aimed_age
from facecore.face.finder import age_and_sex, fit_mesh

ADULT_AGE = 18
GROWN_BODY_AGE = 15  # from here on, the neck and shoulders in the photo will do
# Unless other photos or strokes steer it, a step of so many years, to at least this age, only makes a face look older.
# Smaller ones may not: an adult who is said to be a baby, and taken to 2, looks up to 13 years younger.
SURE_STEP_YEARS, SURE_AGE = 10, 30
HELD_BACK_YEARS = 6
ESTIMATE_NOISE_YEARS = 2  # between two readings of one child


def youngest_in_whole_photo(face_age: float) -> float:
    """Return the target below which a face is a portrait, whatever it looks like."""
    return min(face_age, ADULT_AGE)


def aims_to_try(from_age: float, to_age: float) -> list[float]:
    """Return the ages at which to draw a face. An adult who comes out looking a child is drawn once more, older."""
    aim = aimed_age(from_age, to_age)
    return [aim, min(to_age + HELD_BACK_YEARS, (from_age + to_age) / 2)] if ADULT_AGE <= to_age < from_age else [aim]


def needs_portrait(painter: Painter, canvas: Canvas, flow: np.ndarray) -> bool:
    """Go by the ages given, and since those may be untrue, by our own estimates of the input and the result."""
    face, age, options = painter.face, painter.age, painter.options
    if age < youngest_in_whole_photo(face.age):
        return True
    if age == face.age and not painter.sketch and not options.weight:  # only the hairline has moved
        return False
    only_ages = age > face.age and not (options.parents or options.others or painter.sketch)
    if only_ages and age >= max(face.age + SURE_STEP_YEARS, SURE_AGE):
        return False
    if (after := _estimate(painter, rendered_view(painter.head, canvas, flow))) >= ADULT_AGE:
        return False
    before = _estimate(painter, painter.head.levels)
    is_child_growing = only_ages and before < ADULT_AGE and age >= before - ESTIMATE_NOISE_YEARS
    return after < before and not is_child_growing


def has_outgrown_body(painter: Painter, canvas: Canvas, flow: np.ndarray) -> bool:
    """Whether a child has been made an adult, and looks it, and so may be given an adult's shoulders."""
    has_grown = painter.face.age < GROWN_BODY_AGE and painter.age >= ADULT_AGE
    return has_grown and _estimate(painter, rendered_view(painter.head, canvas, flow)) >= ADULT_AGE


def _estimate(painter: Painter, view: np.ndarray) -> float:
    return age_and_sex(view, fit_mesh(view, painter.head.frame, painter.bundle).placement.frame, painter.bundle)[0]
