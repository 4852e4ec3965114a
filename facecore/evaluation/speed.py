"""Time aging through the library, on photos that nothing was tuned to."""

import time
from collections.abc import Iterator

import cv2
import numpy as np

from facecore.aging.study import reage
from facecore.evaluation.protocol import Bench
from facecore.evaluation.results import Figure
from facecore.face.finder import find_faces
from facecore.photo import load_photo
from facecore.training import datasets

PHOTOS, SIDE_PX = 20, 1024


def speed(bench: Bench) -> Iterator[Figure]:
    timings = []
    for record in datasets.london(bench.data, "test", "neutral_front")[: PHOTOS + 1]:
        photo = cv2.resize(load_photo(bench.data / record.file), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
        start = time.perf_counter()
        face = find_faces(photo)[0]
        found = time.perf_counter()
        reage(face, 70)
        aged = time.perf_counter()
        reage(face, 60)
        timings.append((found - start, aged - start, time.perf_counter() - aged))
    find, first, again = 1000 * np.median(timings[1:], axis=0)  # the first photo loads the networks
    yield Figure("Find the face in a 1024 px photo, median ms", find, PHOTOS)
    yield Figure("Find and age a new 1024 px photo, median ms", first, PHOTOS, most=300)
    yield Figure("Another age for the same face, median ms", again, PHOTOS)
