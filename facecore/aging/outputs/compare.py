"""The methods side by side, as in Figures 12 and 13 of Tsai et al."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from facecore.aging.ager import age_study
from facecore.aging.options import COMPARISON_OPTIONS, documenting
from facecore.aging.outputs.framing import aligned, as_taken
from facecore.appearance.model import frontal_shape
from facecore.bundle import default_bundle
from facecore.captions import strip
from facecore.errors import FacecoreError
from facecore.face.face import Face, check_face
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.mesh import Mesh
from facecore.photo import Rgb, as_jpeg

METHOD_TITLES = {"ages": "AGES", "guided": "Guided", "full": "Full"}


@dataclass(frozen=True, eq=False)
class Comparison:
    pictures: dict[str, Rgb] = field(repr=False)  # by title: Input, AGES, Guided, Full and perhaps Real
    errors: dict[str, float]  # each picture's `point_error` against the real one; empty without one

    def captions(self) -> list[str]:
        return [f"{title}, {self.errors[title]:.1f}%" if title in self.errors else title for title in self.pictures]

    def strip(self) -> Rgb:
        return strip(zip(self.captions(), self.pictures.values(), strict=True))

    def _repr_jpeg_(self) -> bytes:
        """Show the strip in a notebook."""
        return as_jpeg(self.strip())


@documenting(COMPARISON_OPTIONS)
def compare(face: Face, age: float, *, real: Face | None = None, **options: Any) -> Comparison:
    """Age a face by each method. `real` is the person as they were at that age."""
    if real is not None:
        check_face("the real photo", real)
    if "method" in options:
        raise FacecoreError("A comparison shows every method, so it takes none.")
    studies = {title: age_study(face, age, method=method, **options) for method, title in METHOD_TITLES.items()}
    pictures = {"Input": aligned(studies["Full"], face, before=True)}
    pictures |= {title: aligned(study, face) for title, study in studies.items()}
    if real is None:
        return Comparison(pictures, {})
    shapes = {"Input": face.landmarks, **{title: study.landmarks for title, study in studies.items()}}
    errors = {title: point_error(shape, real.landmarks) for title, shape in shapes.items()}
    return Comparison({**pictures, "Real": as_taken(real)}, errors)


def point_error(landmarks: np.ndarray, real: np.ndarray) -> float:
    """Return the mean distance between two meshes, in percent of the distance between the real one's eyes.

    Both are first turned to the front and laid on each other, so that pose, place and size do not count.
    """
    mesh = default_bundle().model("mesh", Mesh)
    guess, truth = (frontal_shape(points, mesh)[0][:, :2] for points in (landmarks, real))
    left_eye, right_eye = regions.five_points(truth)[:2]
    distances = np.linalg.norm(Frame.fit(guess, truth).outward(guess) - truth, axis=1)
    return float(100 * distances.mean() / np.linalg.norm(left_eye - right_eye))
