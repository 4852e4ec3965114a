"""One enrolled photo: its aligned crop, and the synthetic pictures made from it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

from facecore.aging.ager import age_study
from facecore.bundle import default_bundle
from facecore.errors import FacecoreError
from facecore.face.face import Face
from facecore.face.finder import MOST_PASSES, describe, fit_mesh
from facecore.geometry.align import Frame, Placement
from facecore.geometry.mesh import Mesh
from facecore.pose.options import VIEW_YAWS
from facecore.pose.views import view
from facecore.recognition.interface import CROP, Recogniser, Sample, Template

CROP_QUALITY = 92
LEAST_FACE_PX = 32  # smaller faces, like profiles, resemble each other more than their owners
MOST_YAW, MOST_PITCH = 55.0, 40.0  # degrees
LEAST_YEARS_ON = 5
MOST_CORNER_PX = 10**6

AS_ENROLLED = "as enrolled"
TURNED = {f"turned {abs(yaw):g}° {'left' if yaw < 0 else 'right'}": yaw for yaw in VIEW_YAWS}
AGED = {f"aged to {age}": age for age in (20, 40, 60)}
VERSIONS = (AS_ENROLLED, *TURNED, *AGED)


def enrolment_problem(face: Face) -> str | None:
    """Return why a face would make a gallery unreliable, if it would."""
    if face.frame.scale < LEAST_FACE_PX:
        return f"This face is too small to enrol. Use a photo in which it is at least {LEAST_FACE_PX} pixels high."
    if abs(face.yaw) > MOST_YAW or abs(face.pitch) > MOST_PITCH:
        return "This face is turned too far to enrol. Use a photo that shows both eyes."
    return None


@dataclass(frozen=True, eq=False)
class Entry:
    """Templates are made from the stored crop alone, so a saved gallery can always make them again."""

    jpeg: bytes = field(repr=False)
    age: float
    sex: str
    yaw: float
    corners: list[tuple[float, float]] | None = field(default=None, repr=False)  # the photo's, in the crop's pixels
    templates: dict[str, dict[str, Template]] = field(default_factory=dict, repr=False)  # by method, then version

    @classmethod
    def of(cls, face: Face) -> "Entry":
        if problem := enrolment_problem(face):
            raise FacecoreError(problem)
        Image.fromarray(Sample.of(face).rgb).save(buffer := io.BytesIO(), "JPEG", quality=CROP_QUALITY)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * face.photo.shape[1::-1] - 0.5
        corners = (face.frame @ CROP.frame).inward(corners).round().clip(-MOST_CORNER_PX, MOST_CORNER_PX)
        return cls(buffer.getvalue(), face.age, face.sex, face.yaw, [(x, y) for x, y in corners.tolist()])

    @property
    def nbytes(self) -> int:
        made = [template for versions in list(self.templates.values()) for template in list(versions.values())]
        return len(self.jpeg) + sum(template.code.nbytes for template in made)

    def versions(self, views: bool, aged: bool) -> list[str]:
        older = [version for version, age in AGED.items() if aged and age >= self.age + LEAST_YEARS_ON]
        return [AS_ENROLLED, *(TURNED if views else ()), *older]

    def lacks(self, method: str, versions: list[str]) -> list[str]:
        made = self.templates.get(method, {})
        return [version for version in versions if version not in made]

    def prepare(self, method: str, recogniser: Recogniser, versions: list[str]) -> None:
        """Make those of the versions' templates that are missing."""
        if missing := self.lacks(method, versions):
            made = dict(zip(missing, map(recogniser.template, self.samples(missing)), strict=True))
            self.templates.setdefault(method, {}).update(made)

    def picture(self, version: str) -> np.ndarray:
        return self._crop() if version == AS_ENROLLED else next(self.samples([version])).rgb

    def samples(self, versions: list[str]) -> Iterator[Sample]:
        """Yield each version. It is meshed afresh, since a probe's mesh will have the network's habits too."""
        original = _meshed(self._crop(), CROP.frame.inverse(), most_passes=1)  # the crop is where the mesh settled
        face = None
        for version in versions:
            if version == AS_ENROLLED:
                yield original
                continue
            face = face or describe(*original, default_bundle()).replace(age=self.age, sex=self.sex)
            yield _synthetic(face, version) or original

    def _crop(self) -> np.ndarray:
        """A crop is upright and in sRGB, so it can skip `load_photo`, which costs several times as much."""
        flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
        if (rgb := cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), flags)) is None:
            raise FacecoreError("A photo in this gallery is damaged. Copy or download the gallery file again.")
        return rgb


def _synthetic(face: Face, version: str) -> Sample | None:
    try:
        made = view(face, TURNED[version], size=CROP.side_px) if version in TURNED else age_study(face, AGED[version])
    except FacecoreError:  # a face at the limit of what can be enrolled may read as past it in its crop
        return None
    return _meshed(made.picture, Placement.of(made.landmarks, default_bundle().model("mesh", Mesh).mean_shape).frame)


def _meshed(rgb: np.ndarray, frame: Frame, most_passes: int = MOST_PASSES) -> Sample:
    return Sample(rgb, fit_mesh(rgb, frame, default_bundle(), most_passes).landmarks)
