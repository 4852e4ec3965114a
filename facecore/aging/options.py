"""What a user can set, with its ranges."""

from dataclasses import dataclass

from facecore.errors import FacecoreError
from facecore.face.face import AGE_RANGE, checked_number

SLIDER_AGE_RANGE = (2, 90)
GREY_HAIR_RANGE = (0.0, 2.0)
WRINKLE_RANGE = (0.0, 2.0)
VARIATION_RANGE = (0, 99)
METHODS = ("full", "guided", "ages")
ADULT_AGE = 18


@dataclass(frozen=True)
class Options:
    age: float
    method: str = "full"
    grey_hair: float = 1.0
    wrinkles: float = 1.0
    variation: int = 0

    def __post_init__(self) -> None:
        checked_number("target age", self.age, AGE_RANGE)
        checked_number("amount of grey hair", self.grey_hair, GREY_HAIR_RANGE)
        checked_number("wrinkle strength", self.wrinkles, WRINKLE_RANGE)
        if not checked_number("variation", self.variation, VARIATION_RANGE).is_integer():
            raise FacecoreError(f"The variation must be a whole number, not {self.variation!r}.")
        if self.method not in METHODS:
            raise FacecoreError(f"The method must be one of {', '.join(METHODS)}, not {self.method!r}.")
