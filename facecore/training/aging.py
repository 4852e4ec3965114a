"""Build the appearance model, the mean trends and the aging patterns."""

from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from facecore.aging.predict.age_groups import group_of
from facecore.aging.predict.patterns import PatternModel
from facecore.aging.predict.persistence import Persistence
from facecore.aging.predict.trend import Trend, age_basis, look_of
from facecore.appearance.model import SHAPE_MODES, TEXTURE_MODES, AppearanceModel, Subspace, texture_vector
from facecore.bundle import Bundle
from facecore.face.face import SEXES
from facecore.face.texture import TEXTURE_FACE_PX
from facecore.geometry.atlas import atlas_of
from facecore.geometry.mesh import Mesh
from facecore.training.beardedness import beardedness
from facecore.training.packing import decoded, read_textures

POPULATION = ["utkface", "fairface"]
SHAVEN_QUANTILE = 0.85  # of the women's scores: a face that scores higher is taken to have a beard
PCA_FACES_PER_GROUP = 450  # evens out the ages, so that the modes span aging and not just young adults


@dataclass(frozen=True)
class UnwrappedFaces:
    """Unwrapped faces without glasses, one per row."""

    shape: np.ndarray
    texture: np.ndarray
    pose_expression: np.ndarray
    age: np.ndarray
    female: np.ndarray
    skin: np.ndarray
    person: np.ndarray
    beardedness: np.ndarray

    @classmethod
    def read(cls, work: Path, names: list[str], mesh: Mesh) -> "UnwrappedFaces":
        columns = read_textures(work, names)
        bare = ~columns["glasses"]
        atlas = atlas_of(mesh, TEXTURE_FACE_PX)
        faces = compress(zip(decoded(columns), columns["skin"], strict=True), bare)
        textures, beards = zip(
            *((texture_vector(rgb, mesh), beardedness(rgb, skin, atlas)) for rgb, skin in faces), strict=True
        )
        rest = {key: columns[key][bare] for key in ("pose_expression", "age", "female", "skin", "person")}
        return cls(columns["shape"][bare].astype(np.float32), np.array(textures), beardedness=np.array(beards), **rest)

    def codes(self, appearance: AppearanceModel) -> np.ndarray:
        return appearance.encode(self.shape, self.texture, self.pose_expression.astype(np.float32))

    def of_sex(self, sex: str) -> np.ndarray:
        return self.female == (sex == "female")


def build_appearance(work: Path, bundle: Bundle) -> None:
    faces = UnwrappedFaces.read(work, POPULATION, bundle.model("mesh", Mesh))
    order, groups = np.random.default_rng(0).permutation(len(faces.age)), group_of(faces.age)
    rows = np.concatenate([order[groups[order] == group][:PCA_FACES_PER_GROUP] for group in np.unique(groups)])
    kept = np.c_[age_basis(faces.age[rows]), faces.female[rows]]
    for name, vectors, modes in (("shape", faces.shape, SHAPE_MODES), ("texture", faces.texture, TEXTURE_MODES)):
        subspace = Subspace.fit(vectors[rows], faces.pose_expression[rows], kept, modes)
        bundle.write_model(f"appearance.{name}", subspace, POPULATION, half=name == "texture")


def build_trends(work: Path, bundle: Bundle) -> None:
    faces = UnwrappedFaces.read(work, POPULATION, bundle.model("mesh", Mesh))
    codes = faces.codes(AppearanceModel.load(bundle))
    for sex in SEXES:
        rows = faces.of_sex(sex) & (faces.beardedness < np.quantile(faces.beardedness[faces.female], SHAVEN_QUANTILE))
        trend = Trend.fit(codes[rows], look_of(codes[rows], faces.skin[rows]), faces.age[rows])
        bundle.write_model(f"trends.{sex}", trend, POPULATION)


def build_patterns(work: Path, bundle: Bundle) -> None:
    faces = UnwrappedFaces.read(work, ["fgnet"], bundle.model("mesh", Mesh))
    codes = faces.codes(AppearanceModel.load(bundle))
    for sex in SEXES:
        rows = faces.of_sex(sex)
        model, _ = PatternModel.fit(codes[rows], faces.age[rows], faces.person[rows])
        bundle.write_model(f"patterns.{sex}", model, ["fgnet"])
    bundle.write_model(
        "patterns.persistence", Persistence.fit(codes[:, :SHAPE_MODES], faces.age, faces.person), ["fgnet"]
    )
