"""Unwrap the near-frontal faces of known age into the mean shape."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from facecore.appearance.model import frontal_shape
from facecore.bundle import Bundle, open_bundle
from facecore.face.finder import describe
from facecore.face.parsing import Parsing
from facecore.face.texture import TEXTURE_FACE_PX, Texture, sharpness
from facecore.geometry import regions
from facecore.geometry.align import Placement
from facecore.geometry.atlas import atlas_of
from facecore.geometry.filters import resized
from facecore.geometry.mesh import Mesh
from facecore.photo import load_photo
from facecore.training.glasses import edge_features, fit_glasses, wears_glasses
from facecore.training.labels import Label, read_labels
from facecore.training.packing import decoded, joined, webp

TEXTURE_SETS = ["utkface", "fairface", "officials", "london", "fgnet"]
MOST_YAW, MOST_PITCH = 28, 25
LEAST_VISIBLE = 0.8  # of the face
MOST_PER_BAND = 2600  # FairFace's young adults would otherwise be half of everything


def near_frontal(data: Path, work: Path, name: str, mesh: Mesh) -> Iterator[Label]:
    taken: dict[Any, int] = {}
    for label in read_labels(data, work, name):
        if label.mesh is not None and label.record.ages:
            placement = Placement.of(label.mesh, mesh.mean_shape)
            if abs(placement.yaw) < MOST_YAW and abs(placement.pitch) < MOST_PITCH:
                taken[label.record.ages] = taken.get(label.record.ages, 0) + 1
                if taken[label.record.ages] <= MOST_PER_BAND:
                    yield label


def unwrap_sets(data: Path, work: Path, bundle: Bundle) -> None:
    (work / "textures").mkdir(exist_ok=True)
    for name in TEXTURE_SETS:
        if not (result := work / "textures" / f"{name}.npz").exists():
            labels = tqdm(near_frontal(data, work, name, bundle.model("mesh", Mesh)), name, unit="face")
            rows = [
                row for row in Parallel(-1)(delayed(_unwrap)(data, label, bundle.folder) for label in labels) if row
            ]
            columns: dict[str, Any] = {key: [row[key] for row in rows] for key in rows[0]}
            files = joined("rgb", columns.pop("rgb")) | joined("visible", columns.pop("visible"))
            np.savez(partial := result.with_suffix(".partial.npz"), **files, **columns)
            partial.rename(result)
    sets = {name: dict(np.load(work / "textures" / f"{name}.npz")) for name in TEXTURE_SETS}
    features = {name: np.array([edge_features(rgb) for rgb in decoded(columns)]) for name, columns in sets.items()}
    classifier = fit_glasses(np.vstack(list(features.values())), np.concatenate([s["age"] for s in sets.values()]))
    worn: dict[str, Any] = {name: wears_glasses(rows, classifier) for name, rows in features.items()}
    np.savez(work / "textures" / "glasses.npz", classifier=classifier, **worn)


def _unwrap(data: Path, label: Label, folder: Path) -> dict[str, Any] | None:
    assert label.mesh is not None and label.record.ages
    cv2.setNumThreads(1)
    bundle, photo = open_bundle(folder), load_photo(data / label.record.file)
    mesh = bundle.model("mesh", Mesh)
    atlas = atlas_of(mesh, TEXTURE_FACE_PX)
    parsing = Parsing.around(photo, Placement.of(label.mesh, mesh.mean_shape).frame, label.mesh, bundle)
    texture = Texture.of(photo, atlas.with_rim(label.mesh), parsing, atlas)
    if np.average(texture.visible, weights=atlas.region(regions.OVAL)) < LEAST_VISIBLE:
        return None
    low, high = label.record.ages
    shape, pose_expression = frontal_shape(label.mesh, mesh)
    return {
        "rgb": webp(texture.rgb, quality=88),
        "visible": webp(
            cv2.convertScaleAbs(resized(texture.visible, (atlas.size_wh[1] // 4, atlas.size_wh[0] // 4)), alpha=255),
            quality=40,
        ),
        "shape": shape.ravel().astype(np.float16),
        "pose_expression": pose_expression,
        # Where a set gives only a band, our network places the face within it.
        "age": low if low == high else np.clip(describe(photo, label.mesh, bundle).age, low, high),
        "female": label.record.sex == "female",
        "skin": texture.skin_colour(atlas),
        "sharpness": sharpness(texture.rgb, atlas),
        "photo": label.record.file,
        "person": label.record.person,
    }
