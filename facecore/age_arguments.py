"""The age options as the command line and the endpoint take them: files and numbers in place of faces and arrays."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from facecore.aging.drawing import load_mask, mask_from_picture, sketch_from_picture
from facecore.aging.option_kinds import Kind, Mask, Number, Relative, Relatives, Strokes
from facecore.aging.options import OPTIONS, Options, other_slot
from facecore.choice import slot_face
from facecore.errors import FacecoreError, naming
from facecore.face.face import AGE_RANGE, Face
from facecore.photo import PhotoSource, Rgb, load_photo, read_photo_file


@dataclass(frozen=True)
class Argument:
    name: str
    option: str  # the one that it helps to set
    kind: Kind
    help: str
    default: Any = None
    is_list: bool = False


def _arguments() -> Iterator[Argument]:
    age = Number("Age", "The age in that photo, in place of the estimate.", AGE_RANGE, 1)
    face = Number("Face", "Which face of a group; 1 is the largest.", (1, math.inf), 1, whole=True)
    for name, option in OPTIONS.items():
        match kind := option.kind:
            case Relative():
                yield Argument(name, name, kind, f"{kind.help} A family photo will do.")
                yield Argument(f"{name}_age", name, age, age.help)
                yield Argument(f"{name}_face", name, face, face.help, 1)
            case Relatives():
                yield Argument(name, name, kind, kind.help, is_list=True)
                yield Argument(_ages_of(name), name, age, "The age in each of those photos, in order.", is_list=True)
            case Strokes():
                yield Argument(name, name, kind, f"{kind.help} Blue smooths, and other colours wrinkle.")
            case Mask():
                yield Argument(name, name, kind, f"{kind.help} White on black, or paint on a transparent layer.")
            case _:
                yield Argument(name, name, kind, kind.help, option.default)


def _ages_of(name: str) -> str:
    return f"{name.removesuffix('s')}_ages"


ARGUMENTS = list(_arguments())


def read_arguments(given: Mapping[str, Any]) -> Callable[[Rgb], Options]:
    """Read and check all of the ARGUMENTS once. Return what fits them over each photo."""
    values: dict[str, Any] = {}
    pictures: dict[str, Rgb] = {}
    for name, option in OPTIONS.items():
        match kind := option.kind:
            case Relative():
                values[name] = slot_face(kind.label, given[name], given[f"{name}_face"], given[f"{name}_age"])
            case Relatives():
                values[name] = _other_faces(given[name] or [], given[_ages_of(name)], kind.most)
            case Strokes() | Mask():
                if given[name] is not None:
                    with naming(kind.label):
                        content = given[name] if isinstance(given[name], bytes) else read_photo_file(given[name])
                        pictures[name] = (load_mask if isinstance(kind, Mask) else load_photo)(content)
            case _:
                values[name] = given[name]
    options = Options(**values)

    def over(photo: Rgb) -> Options:
        planes: dict[str, Any] = {}
        for name, picture in pictures.items():
            with naming((kind := OPTIONS[name].kind).label):
                planes[name] = (mask_from_picture if isinstance(kind, Mask) else sketch_from_picture)(picture, photo)
        return replace(options, **planes)

    return over


def _other_faces(photos: Sequence[PhotoSource], ages: Sequence[float] | None, most: int) -> list[Face]:
    """Return the largest face in each extra photo of a person. Without ages, the estimates stand."""
    if not isinstance(ages, Sequence | None):
        raise FacecoreError("Give other_ages as a list of numbers.")
    if len(photos) > most:
        raise FacecoreError(f"Give at most {most} extra photos, not {len(photos)}.")
    if ages and len(ages) != len(photos):
        raise FacecoreError(f"Give an age for each of the {len(photos)} extra photos, in order, or for none.")
    faces = (slot_face(other_slot(i), photo, age=ages[i] if ages else None) for i, photo in enumerate(photos))
    return list(filter(None, faces))
