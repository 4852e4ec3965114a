"""Video: the cost of a further frame against the baseline, how memory grows with length, and whole jobs."""

import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from gradio_client import Client, handle_file

import facecore
from facecore.bench import bounds
from facecore.bench.inputs import LARGE_FACE, Inputs
from facecore.bench.library import FIRST_AGE
from facecore.bench.measure import RUNS, PeakMemory, Stopwatch, in_fresh_process
from facecore.bench.peers import baseline, speed_up
from facecore.bench.processes import FACECORE, own_server, run
from facecore.evaluation.filming import FRAME_MS, filmed
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.mp4 import save_mp4

USUAL = "720p"
SIZES_WH = {"360p": (640, 360), USUAL: (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
FRAMES = 91  # three seconds
OTHER_CLIPS = (
    ("360p", FRAMES),
    ("1080p", FRAMES),
    ("4K", 31),
    (USUAL, 901),
)  # the last is the longest that the page takes


def video(inputs: Inputs) -> Iterator[Figure]:
    folder, faces = inputs.new_folder(), itertools.cycle(inputs.faces)
    ours, baselines = [], []
    for _ in range(RUNS):
        baselines.append(baseline(1))
        frame, peak = _timed(USUAL, next(faces), FRAMES, folder)
        ours.append(frame)
    yield from (*speed_up(ours, baselines, bounds.VIDEO_FRAME_SPEED_UP), peak)
    for size, frames in OTHER_CLIPS:
        yield from _timed(size, inputs.faces[0], frames, folder)
    yield from _interfaces(inputs.faces[0], folder)


def _interfaces(face: Face, folder: Path) -> list[Figure]:
    """Whole jobs: a process from its start, and a request with its upload and download."""
    watch = Stopwatch()
    with (
        own_server() as server,
        closing(Client(server.url, verbose=False, analytics_enabled=False, download_files=folder)) as client,
    ):
        server.wait_until_quiet()
        for size in ("360p", "1080p"):
            clip, case = _clip(size, face, FRAMES, folder), f"{FRAMES} frames of {size}"
            with watch(f"facecore age, {case}"):
                run(*FACECORE, "age", clip, "--to", FIRST_AGE, "-o", folder / f"{size}.mp4")
            with PeakMemory(server.process.pid) as peak, watch(f"/age_video, {case}"):
                client.predict(handle_file(clip), FIRST_AGE, api_name="/age_video")
    return [*watch.figures(), peak.figure(f"the app, {case}")]


def _clip(size: str, face: Face, frames: int, folder: Path) -> Path:
    size_wh = SIZES_WH[size]
    save_mp4(filmed(face, size_wh, LARGE_FACE * size_wh[1], frames), clip := folder / "clip.mp4", FRAME_MS)
    return clip


def _timed(size: str, face: Face, frames: int, folder: Path) -> list[Figure]:
    case = f"{frames} frames of {size}"
    return in_fresh_process(case, _aged, _clip(size, face, frames, folder), case)


def _aged(clip: Path, case: str) -> list[Figure]:
    """The clock runs from when the person has been chosen and first aged until the file is whole."""
    started, count = 0.0, 0

    def progress(frames: Sequence[int]) -> Sequence[int]:
        nonlocal started, count
        started, count = time.perf_counter(), len(frames)
        return frames

    facecore.reage_video(clip, clip.with_name("aged.mp4"), FIRST_AGE, progress=progress)
    return [Figure(f"A further frame of video, {case}", 1000 * (time.perf_counter() - started) / count, 1, unit="ms")]
