"""Make the example portraits. Each averages several people, so that it shows nobody."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.finder import describe
from facecore.face.masks import CoarseMasks
from facecore.geometry.align import Frame, Window
from facecore.geometry.filters import blur, luminance, resized
from facecore.geometry.mesh import clockwise
from facecore.geometry.warp import Raster, look_up, pixel_places
from facecore.photo import load_photo, save_photo
from facecore.training.datasets import Record
from facecore.training.labels import Label, read_labels

PORTRAIT = Window(2.2, 768, drop=-0.02)
MOST_TURN = 12  # degrees


@dataclass(frozen=True)
class Recipe:
    source: str
    wanted: Callable[[Record], bool]
    people: int = 4
    window: Window = PORTRAIT


def _london(sex: str, groups: str, view: str = "neutral_front") -> Recipe:
    return Recipe("london", lambda r: r.sex == sex and r.group in groups.split() and view in r.file)


RECIPES = {
    "1-woman": _london("female", "white"),
    "2-man": _london("male", "black west_asian"),
    "3-smiling-woman": _london("female", "black east_asian west_asian east_asian/white", "smiling_front"),
    "4-young-man": _london("male", "white"),
    "5-child": Recipe("fgnet", lambda r: 5 <= r.age <= 9, 8, Window(1.7, 512, drop=-0.12)),
    "6-older-woman": Recipe("sfhq_elderly", lambda r: True, 4, Window(1.8, 576, drop=-0.05)),
}
GROUP = "3-smiling-woman", "2-man"


@dataclass(frozen=True)
class Sitter:
    rgb: np.ndarray
    points: np.ndarray
    outline: np.ndarray  # masks and colour, to find heads that average without ghosts


def build_examples(data: Path, work: Path, bundle: Bundle) -> None:
    folder = bundle.folder.parent / "examples"
    folder.mkdir(exist_ok=True)
    pictures = {}
    for name, recipe in RECIPES.items():
        labels = [label for label in read_labels(data, work, recipe.source) if recipe.wanted(label.record)]
        sitters = {
            label.record.person or label.record.file: s
            for label in labels
            if (s := _sitter(data, label, recipe, bundle))
        }
        pictures[name] = composite(_most_alike(list(sitters.values()), recipe.people))
    pictures["7-two-people"] = np.hstack([pictures[name][:, 96:-96] for name in GROUP])
    for name, picture in pictures.items():
        save_photo(picture, folder / f"{name}.jpg")


def _sitter(data: Path, label: Label, recipe: Recipe, bundle: Bundle) -> Sitter | None:
    if label.mesh is None:
        return None
    face = describe(load_photo(data / label.record.file), label.mesh, bundle)
    view, rgb = face.frame @ recipe.window.frame, recipe.window.crop(face.photo, face.frame, cv2.BORDER_REPLICATE)
    is_grey = np.ptp(rgb, axis=2).mean() < 12 and recipe.source != "london"
    if abs(face.yaw) > MOST_TURN or is_grey or (recipe.source == "sfhq_elderly" and face.sex == "male"):
        return None
    masks = CoarseMasks.of(face.photo, face.frame, bundle).seen_through(view @ Frame(0, len(rgb) / 48), (48, 48))
    return Sitter(rgb, view.inward(face.landmarks)[:, :2], np.dstack([masks, resized(rgb, (48, 48)) / 160]).ravel())


def _most_alike(sitters: list[Sitter], count: int) -> list[Sitter]:
    if len(sitters) < count:
        raise ValueError(f"A composite needs {count} people, and only {len(sitters)} fit its recipe.")
    outlines = np.array([sitter.outline for sitter in sitters])
    distances = np.array([np.sum((outlines - outline) ** 2, axis=1) for outline in outlines])
    centre = np.sort(distances, axis=1)[:, :count].sum(1).argmin()
    return [sitters[i] for i in np.argsort(distances[centre])[:count]]


def composite(sitters: list[Sitter]) -> np.ndarray:
    """Warp everyone to their mean shape, line up hair and ears by optical flow, and average with equal weights."""
    from scipy.spatial import Delaunay

    side = len(sitters[0].rgb)
    border = [(x, y) for x in (-1, side / 2, side) for y in (-1, side / 2, side) if (x, y) != (side / 2,) * 2]
    shapes = [np.vstack([sitter.points, border]) for sitter in sitters]
    mean = np.mean(shapes, axis=0)
    raster = Raster.of(mean, clockwise(mean, Delaunay(mean).simplices), (side, side))
    warped = [raster.warp(sitter.rgb, shape) for sitter, shape in zip(sitters, shapes, strict=True)]
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    for _ in range(3):
        average = luminance(np.mean(warped, axis=0).astype(np.uint8))
        flows = np.array(
            [blur(flow.calc(average, luminance(rgb), np.zeros((side, side, 2), np.float32)), 5) for rgb in warped]
        )
        places = pixel_places((side, side)) + flows - flows.mean(0)
        warped = [look_up(rgb, place, cv2.INTER_CUBIC) for rgb, place in zip(warped, places, strict=True)]
    average = np.mean(warped, axis=0, dtype=np.float32)
    return np.clip(average + 0.7 * (average - blur(average, 1.5)), 0, 255).astype(
        np.uint8
    )  # averaging dulls fine detail
