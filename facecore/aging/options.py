"""What a user can set. An option declared in `Options` is in the library, the command line, the API and the page."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, get_args

import numpy as np

from facecore.aging.option_kinds import Choice, Colour, Kind, Mask, Number, Relative, Relatives, Strokes
from facecore.aging.sketch import Sketch
from facecore.errors import FacecoreError
from facecore.face.face import AGE_RANGE, Face
from facecore.signatures import Function, spelt_out

SLIDER_AGE_RANGE = (2, 90)
YEARS_RANGE = (-AGE_RANGE[1], AGE_RANGE[1])
METHODS = {"full": "Full", "guided": "Guided prediction only", "ages": "AGES baseline"}
FRAMES = {"photo": "Whole photo", "portrait": "Head and shoulders"}
PARENTS_MODES = {"guide": "Pull the guide", "training": "Extend the training patterns"}
# What these words mean for hair. The web's colour names lack most of them, and their brown is a bright red.
HAIR_COLOURS = {
    "dark brown": "#2b1d14",
    "brown": "#4a3222",
    "light brown": "#7a5a3c",
    "auburn": "#6a2e1a",
    "red": "#8f3f1d",
    "ginger": "#b0602c",
    "blond": "#c2a06a",
    "blonde": "#c2a06a",
}
FATHER, MOTHER, REAL = "Father's photo", "Mother's photo", "Real photo"  # as messages name them


def other_slot(index: int) -> str:
    return f"Extra photo {index + 1}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """Checked values. An option may be None only if that is its default.

    The endpoint takes its arguments in this order, so a new option goes last.
    """

    method: Annotated[
        str, Choice("Method", "The three that Tsai et al. compare. Only the full method adds fine detail.", METHODS)
    ] = "full"
    grey_hair: Annotated[
        float, Number("Grey hair", "How far hair greys, or regains its colour. 0 leaves it alone.", (0, 2), 0.1)
    ] = 1.0
    wrinkles: Annotated[float, Number("Wrinkles", "How deep they are. 1 is typical for the age.", (0, 2), 0.1)] = 1.0
    variation: Annotated[
        int,
        Number("Variation", "Each is another build, hairline and set of features and creases.", (0, 99), 1, whole=True),
    ] = 0
    father: Annotated[Face | None, Relative(FATHER, "The father, towards whom the face ages.", family=True)] = None
    mother: Annotated[Face | None, Relative(MOTHER, "The mother, towards whom the face ages.", family=True)] = None
    influence: Annotated[
        float, Number("Influence", "How much the parents count. 0 ignores them.", (0, 1), 0.05, family=True)
    ] = 0.5
    parents_mode: Annotated[
        str, Choice("How parents are used", "Extending the training patterns is milder.", PARENTS_MODES, family=True)
    ] = "guide"
    others: Annotated[
        Sequence[Face], Relatives("More photos", "The same person at other ages.", most=8, family=True)
    ] = ()
    sketch: Annotated[
        np.ndarray | Sketch | None, Strokes("Sketch", "Strokes over the photo that add wrinkles or smooth them.")
    ] = None
    hairline: Annotated[
        float | None,
        Number("Hairline", "0 keeps it, and 1 recedes far. Unset, it follows age, sex and variation.", (0, 1), 0.05),
    ] = None
    hair_colour: Annotated[
        str | None,
        Colour("Hair colour", "What grey hair goes back to. Unset, it is guessed from brows and skin.", HAIR_COLOURS),
    ] = None
    protect: Annotated[np.ndarray | None, Mask("Protected area", "A mask of what stays as it is.")] = None
    weight: Annotated[float, Number("Weight", "From thinner to heavier.", (-1, 1), 0.1)] = 0.0
    frame: Annotated[
        str, Choice("Frame", "In a portrait, a child who has grown up gets an adult's neck and shoulders.", FRAMES)
    ] = "photo"

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            if (value := getattr(self, name)) is not None or option.default is not None:
                object.__setattr__(self, name, option.kind.checked(name.replace("_", " "), value))

    def check_fit(self, photo: np.ndarray) -> None:
        """Refuse an array that does not lie over the photo."""
        for name, value in self.keywords().items():
            if isinstance(value, np.ndarray) and value.shape != photo.shape[:2]:
                raise FacecoreError(
                    f"The {name} setting must be a 2-D array of the photo's shape, {photo.shape[:2]}, "
                    f"not {value.shape}."
                )

    def keywords(self, names: Collection[str] | None = None) -> dict[str, Any]:
        """Return these options, or all, as the library's calls take them."""
        return {name: getattr(self, name) for name in (OPTIONS if names is None else names)}

    @property
    def future(self) -> int:
        """The variation in force: only the full method has any."""
        return self.variation if self.method == "full" else 0

    @property
    def parents(self) -> dict[str, Face]:
        return {slot: face for slot, face in (("father", self.father), ("mother", self.mother)) if face is not None}

    @property
    def family_key(self) -> Hashable:
        """Equal for families that predict alike, and holding no photo alive."""
        faces = [(slot, face.key) for slot, face in (*self.parents.items(), *enumerate(self.others))]
        return *faces, self.influence, self.parents_mode


@dataclass(frozen=True)
class Option:
    hint: Any
    kind: Kind
    default: Any


OPTIONS = {part.name: Option(*get_args(part.type), default=part.default) for part in fields(Options)}  # type: ignore[misc]
# Those that suit any face, and those that a comparison of the methods takes.
GROUP_OPTIONS = [name for name, one in OPTIONS.items() if not (one.kind.family or name in ("sketch", "frame"))]
COMPARISON_OPTIONS = [name for name in OPTIONS if name != "method"]


def documenting(names: Collection[str]) -> Callable[[Function], Function]:
    """Show these options in the signature and the docstring of a function that takes `**options`."""
    options = {name: OPTIONS[name] for name in names}

    def decorate(function: Function) -> Function:
        lines = (
            f"{name}{f' ({kind.allowed})' if kind.allowed else ''}: {kind.help}"
            for name, kind in ((name, option.kind) for name, option in options.items())
        )
        function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n" + textwrap.indent("\n".join(lines), "    ")
        return spelt_out((name, option.hint, option.default) for name, option in options.items())(function)

    return decorate
