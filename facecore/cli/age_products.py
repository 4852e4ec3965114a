"""What `facecore age` can make of a photo, and which of its options go with each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import facecore
from facecore.age_arguments import ARGUMENTS, Argument
from facecore.aging.options import COMPARISON_OPTIONS, GROUP_OPTIONS, Options
from facecore.captions import strip
from facecore.errors import FacecoreError
from facecore.photo import Alpha, Rgb, cut_out, save_photo

# Each product, and the suffix that it must have if it is not a plain picture.
PRODUCTS = {
    "picture": None,
    "strip": None,
    "animation": ".webp",
    "gif": ".gif",
    "mp4": ".mp4",
    "compare": None,
    "stages": None,
}
TIMELINES = ("strip", "animation", "gif", "mp4")
ONE_FACE_FLAGS = ("--to", "--span", "--real")


def flag_of(argument: Argument) -> str:
    """A list is given by repeating its flag, which is therefore singular."""
    return "--" + (argument.name.removesuffix("s") if argument.is_list else argument.name).replace("_", "-")


def check_together(product: str, flags: dict[str, Any], arguments: dict[str, Any]) -> None:
    """Refuse options that would be ignored, and name the one that is missing. A flag not given is None."""
    given = {flag for flag, value in flags.items() if value is not None}
    by_name = {argument.name: argument for argument in ARGUMENTS}
    in_use = [argument for argument in ARGUMENTS if argument.default is None and arguments[argument.name] is not None]
    for argument in in_use:
        if by_name[argument.option] not in in_use:
            raise FacecoreError(f"{flag_of(argument)} needs {flag_of(by_name[argument.option])}.")
    if group_flags := sorted(given & {"--years", "--target"}):
        clashes = [flag for flag in ONE_FACE_FLAGS if flag in given]
        clashes += [flag_of(argument) for argument in in_use if argument.option not in GROUP_OPTIONS]
        clashes += ["--make"] * (product != "picture")
        if clashes:
            raise FacecoreError(f"{group_flags[-1]} ages a group, so it does not go with {clashes[0]}.")
    elif stray := sorted(given & {"--leave-out", "--correct"}):
        raise FacecoreError(f"{stray[0]} is for a group, so it needs --years or --target.")
    elif product in TIMELINES and "--to" in given:
        raise FacecoreError(f"--make {product} covers many ages. Set them with --span, not --to.")
    elif product not in TIMELINES and "--to" not in given:
        raise FacecoreError("Give the target age with --to, or age everyone with --years.")
    if "--span" in given and product not in TIMELINES:
        raise FacecoreError("--span goes with --make strip, animation, gif or mp4.")
    if "--real" in given and product != "compare":
        raise FacecoreError("--real goes with --make compare.")


def product_tag(product: str, age: float | None, years: float | None) -> str:
    """Return what a result adds to its photo's name."""
    if years is not None:
        return f"years{years:+g}"
    if product in TIMELINES:
        return "decades" if product == "strip" else "life"
    return f"{'age' if product == 'picture' else product}{age:g}"


@dataclass(frozen=True)
class AgeProduct:
    """One of the PRODUCTS, with all that is asked of it."""

    kind: str
    age: float | None
    span: Sequence[float]
    real: "facecore.Face | None"

    def make(self, face: "facecore.Face", options: Options, alpha: Alpha | None) -> "Rgb | facecore.Timeline":
        if self.age is None:
            life = facecore.timeline(face, *self.span, progress=self._progress, **options.keywords())
            return life.strip() if self.kind == "strip" else life
        if self.kind == "compare":
            return facecore.compare(face, self.age, real=self.real, **options.keywords(COMPARISON_OPTIONS)).strip()
        study = facecore.age_study(face, self.age, **options.keywords())
        if self.kind == "picture":
            return cut_out(study.picture, study.moved(alpha))
        if not study.stages:
            raise FacecoreError("The target is the face's own age, so there are no stages. Choose another --to.")
        return strip(study.stages.items())

    def save(self, made: Any, path: Path, origin: str) -> None:
        (save_photo if PRODUCTS[self.kind] is None else facecore.Timeline.save_animation)(made, path, origin=origin)

    def _progress(self, ages: Sequence[float]) -> Iterable[float]:
        from tqdm import tqdm  # slow to import, and one picture has no use for it

        return tqdm(ages, unit="age", leave=False, disable=None)
