"""What `facecore age` takes for the faces of a group, one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from facecore.choice import check_face_number
from facecore.errors import FacecoreError
from facecore.face.face import AGE_RANGE, SEXES, Face, checked_number

if TYPE_CHECKING:
    from facecore.aging.outputs.group_photo import Member


@dataclass(frozen=True)
class GroupPlan:
    """Each part is by a face's number."""

    targets: dict[int, float]
    corrections: list[tuple[int, dict[str, Any]]]
    left_out: Sequence[int]

    @classmethod
    def read(cls, targets: Sequence[str], corrections: Sequence[str], left_out: Sequence[int]) -> "GroupPlan":
        plan = cls(
            {number: _age("--target", age) for number, age in _pairs("--target", targets)},
            [
                (number, {"sex": value} if value in SEXES else {"age": _age("--correct", value)})
                for number, value in _pairs("--correct", corrections)
            ],
            left_out,
        )
        if both := plan.targets.keys() & left_out:
            raise FacecoreError(f"Face {min(both)} has a --target, so it cannot be left out.")
        return plan

    def members(self, faces: list[Face], *, only_targets: bool) -> list["Member"]:
        from facecore.aging.outputs.group_photo import Member  # slow to import, for --help

        for number in (*self.targets, *dict(self.corrections), *self.left_out):
            check_face_number(number, faces)
        numbered = dict(enumerate(faces, 1))
        for number, correction in self.corrections:
            numbered[number] = numbered[number].replace(**correction)
        return [
            Member(
                face, self.targets.get(number), number not in self.targets if only_targets else number in self.left_out
            )
            for number, face in numbered.items()
        ]


def _pairs(flag: str, given: Sequence[str]) -> Iterator[tuple[int, str]]:
    for pair in given:
        number, _, value = pair.partition("=")
        if not (number.isdecimal() and value):
            raise FacecoreError(f"Give {flag} as a face's number, = and a value, such as 2=40, not {pair!r}.")
        yield int(number), value


def _age(flag: str, text: str) -> float:
    try:
        return checked_number(f"age in {flag}", float(text), AGE_RANGE)
    except ValueError as error:
        raise FacecoreError(
            f"{flag} takes an age{', female or male' * (flag == '--correct')}, not {text!r}."
        ) from error
