"""What a user can set, with its ranges."""

from collections.abc import Sequence
from dataclasses import dataclass

from facecore.aging.sketch import Sketch
from facecore.errors import FacecoreError
from facecore.face.face import AGE_RANGE, Face, check_face, checked_number

SLIDER_AGE_RANGE = (2, 90)
YEARS_RANGE = (-AGE_RANGE[1], AGE_RANGE[1])
GREY_HAIR_RANGE = (0.0, 2.0)
WRINKLE_RANGE = (0.0, 2.0)
VARIATION_RANGE = (0, 99)
INFLUENCE_RANGE, DEFAULT_INFLUENCE = (0.0, 1.0), 0.5
METHODS = ("full", "guided", "ages")
PARENTS_MODES = ("guide", "training")
MOST_OTHERS = 8
ADULT_AGE = 18
FATHER, MOTHER, REAL = "Father's photo", "Mother's photo", "Real photo"  # as messages name them


def other_slot(index: int) -> str:
    return f"Extra photo {index + 1}"


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise FacecoreError(f"The {name} must be one of {', '.join(choices)}, not {value!r}.")


@dataclass(frozen=True)
class Family:
    """The other photos that guide a prediction."""

    father: Face | None = None
    mother: Face | None = None
    influence: float = DEFAULT_INFLUENCE
    parents_mode: str = "guide"
    others: Sequence[Face] = ()

    def __post_init__(self) -> None:
        checked_number("parents' influence", self.influence, INFLUENCE_RANGE)
        _check_choice("parents' mode", self.parents_mode, PARENTS_MODES)
        if not isinstance(self.others, Sequence) or len(self.others) > MOST_OTHERS:
            raise FacecoreError(f"Give the other photos as a list of at most {MOST_OTHERS} faces.")
        for slot, parent in self.parents.items():
            check_face(f"the {slot}", parent)
        for number, other in enumerate(self.others, 1):
            check_face(f"extra photo {number}", other)

    @property
    def parents(self) -> dict[str, Face]:
        return {slot: face for slot, face in (("father", self.father), ("mother", self.mother)) if face is not None}

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for families that predict alike, and holding no photo alive."""
        faces = [(slot, face.key) for slot, face in (*self.parents.items(), *enumerate(self.others))]
        return *faces, self.influence, self.parents_mode


@dataclass(frozen=True)
class Options:
    age: float
    method: str = "full"
    grey_hair: float = 1.0
    wrinkles: float = 1.0
    variation: int = 0
    family: Family = Family()
    sketch: Sketch | None = None

    def __post_init__(self) -> None:
        numbers = {
            "age": checked_number("target age", self.age, AGE_RANGE),
            "grey_hair": checked_number("amount of grey hair", self.grey_hair, GREY_HAIR_RANGE),
            "wrinkles": checked_number("wrinkle strength", self.wrinkles, WRINKLE_RANGE),
        }
        for name, number in numbers.items():  # a NumPy scalar would turn every picture it touches to double precision
            object.__setattr__(self, name, number)
        if not checked_number("variation", self.variation, VARIATION_RANGE).is_integer():
            raise FacecoreError(f"The variation must be a whole number, not {self.variation!r}.")
        _check_choice("method", self.method, METHODS)
