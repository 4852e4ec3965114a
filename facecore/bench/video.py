"""Video through the library: the cost of a further frame, against the baseline, and how memory grows with length."""

import itertools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import facecore
from facecore.bench import goals
from facecore.bench.inputs import LARGE_FACE, Inputs
from facecore.bench.library import FIRST_AGE
from facecore.bench.measure import in_fresh_process
from facecore.bench.peers import baseline
from facecore.evaluation.filming import FRAME_MS, filmed
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.mp4 import save_mp4

USUAL = "720p"
SIZES_WH = {"360p": (640, 360), USUAL: (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
FRAMES, LONG_FRAMES = 91, 901  # three seconds, and the page's thirty


def video(inputs: Inputs) -> Iterator[Figure]:
    folder, faces = inputs.new_folder(), itertools.cycle(inputs.faces)
    times, speed_ups = [], []
    for _ in range(inputs.few):  # in turns with the baseline, so that a calm minute favours neither
        times.append(_timed(USUAL, next(faces), FRAMES, folder)[0].value)
        speed_ups.append(baseline(1).value / times[-1])
    yield Figure(name := f"A further frame of video, {USUAL}", median(times), len(times), unit="ms")
    least = goals.VIDEO_FRAME_SPEED_UP
    yield Figure(f"{name}: speed over the baseline's", median(speed_ups), len(times), least=least, unit="×")
    for size, frames in (*((size, FRAMES) for size in SIZES_WH), (USUAL, LONG_FRAMES)):
        yield from _timed(size, inputs.faces[0], frames, folder)


def _timed(size: str, face: Face, frames: int, folder: Path) -> list[Figure]:
    size_wh, case = SIZES_WH[size], f"{frames} frames of {size}"
    save_mp4(filmed(face, size_wh, LARGE_FACE * size_wh[1], frames), clip := folder / "clip.mp4", FRAME_MS)
    return in_fresh_process(case, _aged, clip, case)


def _aged(clip: Path, case: str) -> list[Figure]:
    """The clock runs from when the person has been chosen and first aged until the file is whole."""
    started, count = 0.0, 0

    def progress(frames: Sequence[int]) -> Sequence[int]:
        nonlocal started, count
        started, count = time.perf_counter(), len(frames)
        return frames

    facecore.reage_video(clip, clip.with_name("aged.mp4"), FIRST_AGE, progress=progress)
    return [Figure(f"A further frame of video, {case}", 1000 * (time.perf_counter() - started) / count, 1, unit="ms")]
