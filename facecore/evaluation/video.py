"""How steady an aged video is, and whether the right person is aged in it."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from facecore.aging.ager import reage
from facecore.evaluation.filming import FRAME_MS, filmed
from facecore.evaluation.protocol import Lab, percent
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.face.finder import find_faces
from facecore.geometry import regions
from facecore.geometry.box import Box
from facecore.geometry.filters import luminance
from facecore.geometry.warp import look_up, pixel_places
from facecore.mp4 import save_mp4
from facecore.training import datasets
from facecore.video.aging import reage_video
from facecore.video.clip import Clip

FROM_AGE, TO_AGE, MOST_CHANGE = 30, 70, 1.3
REAL_CLIPS = ("WolfgangLanger_Pexels.mp4", "single_face.mp4", "face_noface.mov")
MEASURED_EVERY = 7  # frames; it shares no factor with the usual distance between key frames
SIZE_WH, FACE_PX = (480, 480), 220
STEADY_CLIPS, STEADY_FRAMES = 8, 46
CUT_CLIPS, SHOT_FRAMES = 24, 6
AGED_LEVELS = 14  # by which a hundredth of an aged frame differs; encoding alone leaves about half of it


def unexplained_change(before: np.ndarray, after: np.ndarray, face: Face) -> float:
    """Return the mean change of a face's levels from one frame to the next, once optical flow has lined them up."""
    box = Box.around(face.landmarks, 0.2 * face.frame.scale, before.shape)
    first, second = before[box.slices], after[box.slices]
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    places = search.calc(luminance(first), luminance(second), None) + pixel_places(first.shape)  # type: ignore[call-overload]
    inside = regions.region_mask(face.landmarks - (box.left, box.top, 0), [regions.OVAL], first.shape) > 0.5
    return float(cv2.absdiff(first, look_up(second, places, cv2.INTER_CUBIC))[inside].mean())


def change_ratios(source: Path, result: Path) -> tuple[float, float]:
    """Return how many times as much as the input the result changes, and frames that are aged one by one."""
    changes = []
    pairs = zip(*(itertools.pairwise(_pictures(path)) for path in (source, result)), strict=True)
    for inputs, outputs in itertools.islice(pairs, 0, None, MEASURED_EVERY):
        first, second = (find_faces(rgb) for rgb in inputs)
        if first and second:
            apart = (reage(faces[0].replace(age=FROM_AGE, sex=first[0].sex), TO_AGE) for faces in (first, second))
            changes.append([unexplained_change(*pair, first[0]) for pair in (inputs, outputs, tuple(apart))])  # type: ignore[call-arg]
    own, carried, one_by_one = np.mean(changes, axis=0)
    return carried / own, one_by_one / own


def steadiness(lab: Lab) -> Iterator[Figure]:
    real = [lab.data / "clips" / name for name in REAL_CLIPS]
    made = (_clip(lab, filmed(face, SIZE_WH, FACE_PX, STEADY_FRAMES)) for face in _faces(lab, STEADY_CLIPS))
    for name, clips in (("Real clips", real), ("Filmed photos", made)):
        carried, one_by_one = np.array([change_ratios(clip, _aged(lab, clip)) for clip in clips]).T
        title = f"{name}: the face's change between frames over the input's"
        yield Figure(f"{title}, mean", carried.mean(), len(carried), most=MOST_CHANGE, unit="×")
        yield Figure(f"{title}, worst clip", carried.max(), len(carried), most=MOST_CHANGE, unit="×")
        yield Figure(f"{title}, aged frame by frame", one_by_one.mean(), len(carried), unit="×")


def following(lab: Lab) -> Iterator[Figure]:
    """Each clip cuts from a person to a stranger in the same place, and back to the person, mirrored and smaller."""
    aged = []
    for person, stranger in itertools.pairwise(_faces(lab, CUT_CLIPS + 1)):
        again = (np.ascontiguousarray(rgb[:, ::-1]) for rgb in filmed(person, SIZE_WH, 0.7 * FACE_PX, SHOT_FRAMES, 1))
        shots = [*(filmed(face, SIZE_WH, FACE_PX, SHOT_FRAMES) for face in (person, stranger)), again]
        clip = _clip(lab, itertools.chain(*shots))
        pairs = zip(_pictures(clip), _pictures(_aged(lab, clip)), strict=True)
        aged.append([np.quantile(cv2.absdiff(*pair)[::2, ::2], 0.99) > AGED_LEVELS for pair in pairs])
    first, strangers, returned = np.reshape(aged, (-1, 3, SHOT_FRAMES)).transpose(1, 0, 2)
    yield percent("Cuts: frames of the person that are aged", np.append(first, returned), least=95)
    yield percent("Cuts: frames of a stranger that are aged", strangers.ravel(), most=0)


def _faces(lab: Lab, count: int) -> Iterator[Face]:
    found = (find_faces(lab.data / record.file) for record in datasets.ciplab(lab.data, "test"))
    return itertools.islice((faces[0] for faces in found if len(faces) == 1), count)


def _clip(lab: Lab, frames: Iterable[np.ndarray]) -> Path:
    save_mp4(frames, path := lab.work / "video" / "filmed.mp4", FRAME_MS)
    return path


def _aged(lab: Lab, clip: Path) -> Path:
    reage_video(clip, path := lab.work / "video" / "aged.mp4", TO_AGE, from_age=FROM_AGE)
    return path


def _pictures(path: Path) -> Iterator[np.ndarray]:
    return (still.rgb for still in Clip.open(path).stills())
