"""The faces that the recogniser learns from, cropped as it will see them."""

import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from facecore.bundle import Bundle
from facecore.face.finder import faces_in, fit_mesh
from facecore.geometry.align import Frame, resample
from facecore.photo import load_photo
from facecore.recognition.network import INPUT_WH, input_frame
from facecore.training import datasets

SETS = ["london", "lfw", "fairface", "utkface", "helen", "ciplab", "omi", "officials", "faker", "sfhq_elderly"]
CENTRED_FACE_SHARES = {"fairface": 1.0, "utkface": 1.0, "lfw": 0.46}  # of the height; such a face needs no search
LEAST_FACE_PX = 60
TEACHER = "068.ckpt"
HELD_BACK_PERCENT = {"lfw": 15, "fairface": 5}


def held_back(file: str) -> bool:
    """Say whether the recogniser must not learn from a training photo, since its person sets the thresholds."""
    name, photo = (path := Path(file)).parts[0], path.name
    if name == "london":
        return int(photo[:3]) % 4 == 3
    person = path.parent.name if name == "lfw" else photo
    return zlib.crc32(person[::-1].encode()) % 100 < HELD_BACK_PERCENT.get(name, 0)  # reversed: not the split's hash


def _meshes(name: str, photo: np.ndarray, bundle: Bundle) -> list[np.ndarray]:
    if name not in CENTRED_FACE_SHARES:
        found = [face.landmarks for face in faces_in(photo, bundle) if face.frame.scale >= LEAST_FACE_PX]
        return found if name == "helen" else found[:1]
    height, width = photo.shape[:2]
    fit = fit_mesh(photo, Frame(complex(width, height) / 2, CENTRED_FACE_SHARES[name] * height), bundle)
    return [fit.landmarks] if fit.odds > 0 else []


def _faces(data: Path, name: str, bundle: Bundle) -> Iterator[tuple[np.ndarray, np.ndarray, str, str, float]]:
    for record in tqdm(getattr(datasets, name)(data), name, unit="photo", mininterval=10):
        photo = load_photo(data / record.file)
        for landmarks in _meshes(name, photo, bundle):
            frame = input_frame(landmarks)
            mesh = frame.inward(landmarks).astype(np.float16)
            yield resample(photo, frame, INPUT_WH), mesh, record.file, record.person, record.age


def pack_identities(data: Path, models: Path, work: Path, bundle: Bundle) -> None:
    (folder := work / "identities").mkdir(exist_ok=True)
    shutil.copyfile(models / TEACHER, folder / TEACHER)
    for name in SETS:
        if not (folder / f"{name}.npz").exists():
            rgb, meshes, files, people, ages = zip(*_faces(data, name, bundle), strict=True)
            np.savez(partial := folder / "partial.npz", rgb=rgb, meshes=meshes, files=files, people=people, ages=ages)
            partial.replace(folder / f"{name}.npz")


def read_identities(work: Path) -> dict[str, np.ndarray]:
    sets = [np.load(work / "identities" / f"{name}.npz") for name in SETS]
    return {key: np.concatenate([one[key] for one in sets]) for key in sets[0]}
