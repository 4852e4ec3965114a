"""How well faces are found, meshed, aged and sexed, on photos that no network trained on."""

from collections.abc import Iterator

import cv2
import numpy as np
from tqdm import tqdm

from facecore.evaluation.protocol import Lab, percent
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.geometry import regions
from facecore.photo import load_photo
from facecore.training import datasets
from facecore.training.datasets import Record
from facecore.training.labels import read_labels
from facecore.training.recognition import central_face

# Eye corners, mouth corners, nose tip, lip top and bottom, and chin: in the iBUG scheme, and in the mesh.
HUMAN_POINTS = [36, 39, 42, 45, 48, 54, 30, 51, 57, 8]
MESH_POINTS = [33, 133, 362, 263, 61, 291, 4, 0, 17, 152]
ALIGNED_WITHIN = 0.1  # face heights, on average, from YuNet's eyes, nose and mouth
SMALL_FACE_SHARE = 0.05
MOUTH_MASK_OUTLINE = [*range(1, 16), 28]  # the jaw and the bridge of the nose, in the iBUG scheme


def _each(records: list[Record], name: str) -> Iterator[Record]:
    return iter(tqdm(records, name, leave=False, disable=None))


def face_at(faces: list[Face], points: np.ndarray) -> Face | None:
    """Return the face that these marked points lie on, if it was found."""
    low, high = points.min(0), points.max(0)
    centre, size = complex(*(low + high) / 2), (high - low).max()
    return next(
        (f for f in faces if abs(f.frame.origin - centre) < 0.35 * size and 0.6 < f.frame.scale / size < 1.8), None
    )


def fgnet(lab: Lab) -> Iterator[Figure]:
    records = datasets.fgnet(lab.data)
    faces = [
        face_at(find_faces(lab.data / r.file), datasets.manual_points(lab.data, r)) for r in _each(records, "FG-NET")
    ]
    yield percent("FG-NET faces found", [face is not None for face in faces], 99)
    errors = [abs(face.age - record.age) for face, record in zip(faces, records, strict=True) if face]
    yield Figure("FG-NET mean age error, years", float(np.mean(errors)), len(errors), most=5)


def london(lab: Lab) -> Iterator[Figure]:
    for view, least in (("front", 99), ("3quarter", 99), ("profile", 90)):
        hits = []
        for record in _each(datasets.london(lab.data, "test", f"*{view}"), view):
            photo = load_photo(lab.data / record.file)
            faces, reference = find_faces(photo), lab.judges.five_points(photo)
            apart = np.inf
            if faces and reference is not None:
                ours = regions.five_points(faces[0].landmarks)[:, :2]
                apart = np.linalg.norm(ours - reference, axis=1).mean() / faces[0].frame.scale
            hits.append(apart < ALIGNED_WITHIN)
        yield percent(f"London {view} views found and aligned", hits, least)


def helen(lab: Lab) -> Iterator[Figure]:
    taught: dict[str, list[np.ndarray]] = {}
    for label in read_labels(lab.data, lab.work, "helen_test"):
        if label.mesh is not None:
            taught.setdefault(label.record.file, []).append(label.mesh[:, :2])
    found, sideways, small, masked, to_human, to_teacher = [], [], [], [], [], []
    random = np.random.default_rng(0)
    for record in _each(datasets.helen(lab.data, "test"), "HELEN"):
        photo, marked = load_photo(lab.data / record.file), datasets.manual_points(lab.data, record)
        face = face_at(find_faces(photo), marked)
        found.append(face is not None)
        turned = np.c_[marked[:, 1], photo.shape[1] - 1 - marked[:, 0]]
        sideways.append(face_at(find_faces(np.rot90(photo)), turned) is not None)
        small.append(_found_when_small(photo, marked))
        masked.append(
            face_at(find_faces(with_mouth_mask(photo, marked[MOUTH_MASK_OUTLINE], random)), marked) is not None
        )
        if face:
            span = np.linalg.norm(marked[36] - marked[45])
            to_human.append(
                np.linalg.norm(face.landmarks[MESH_POINTS, :2] - marked[HUMAN_POINTS], axis=1).mean() / span
            )
            meshes = [m for m in taught.get(record.file, []) if face_at([face], m)]
            to_teacher += [np.linalg.norm(face.landmarks[:, :2] - m, axis=1).mean() / span for m in meshes[:1]]
    yield percent("HELEN marked faces found", found, 99)
    yield percent("HELEN marked faces found, photo on its side", sideways)
    yield percent("HELEN marked faces found, at 5% of the longer side", small)
    yield percent("HELEN marked faces found, in a drawn mouth mask", masked)
    yield Figure("HELEN mean error to the teacher, % of eye span", 100 * np.mean(to_teacher), len(to_teacher), most=1.6)
    yield Figure(
        "HELEN mean error to ten human points, % of eye span", 100 * np.mean(to_human), len(to_human), most=3.1
    )


def with_mouth_mask(photo: np.ndarray, outline: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Cover an outline with checked cloth of two random colours, a look that training never draws."""
    cover = regions.region_mask(outline, [list(range(len(outline)))], photo.shape)[..., None]
    rows, columns = np.ogrid[: photo.shape[0], : photo.shape[1]]
    check_px = np.ptp(outline[:, 0]) / random.uniform(6, 16)
    colours = random.uniform(0, 255, (2, 3)).astype(np.float32)
    cloth = colours[(rows // check_px + columns // check_px).astype(int) % 2]
    return (photo + cover * (cloth - photo)).astype(np.uint8)


def _found_when_small(photo: np.ndarray, marked: np.ndarray) -> bool:
    canvas = np.full((960, 1280, 3), 127, np.uint8)
    zoom = SMALL_FACE_SHARE * 1280 / np.ptp(marked, axis=0).max()
    small = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)[:960, :1280]
    canvas[: small.shape[0], : small.shape[1]] = small
    return face_at(find_faces(canvas), marked * zoom) is not None


def scenes(lab: Lab) -> Iterator[Figure]:
    records = _each(datasets.faceless_scenes(lab.data, "test"), "scenes")
    yield percent("Faceless scenes with a false face", [bool(find_faces(lab.data / r.file)) for r in records], most=2)


def sex(lab: Lab) -> Iterator[Figure]:
    adults = [r for r in datasets.fairface(lab.data, "test") if r.ages and r.ages[0] >= 20]
    right = [(face := central_face(lab.data, r)) is not None and face.sex == r.sex for r in _each(adults, "FairFace")]
    yield percent("FairFace adults: sex right, a missed face counted wrong", right, 92)
    for group in sorted({record.group for record in adults}):
        yield percent(f"  {group}", [hit for hit, r in zip(right, adults, strict=True) if r.group == group])
