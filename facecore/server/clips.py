"""Visitors' videos: how long they may be, the frame that stands for one, and a job that can be stopped."""

import re
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from facecore.bundle import default_bundle
from facecore.errors import FacecoreError
from facecore.server.limits import CLIP_PX, CLIP_RATE, CLIP_SECONDS
from facecore.video.aging import VideoAger, saving_aged
from facecore.video.clip import Clip
from facecore.video.person import Preview, preview_at, preview_of

SPARE_SECONDS = 0.5  # a camera's 30 seconds are seldom exact
STEP_SECONDS = 0.3  # of work, between two chances to stop
ELSEWHERE = "The command line and the library have no such limit."
# Matroska, or the container of MP4 and MOV unless its brand is one for pictures.
_VIDEO_HEADER = re.compile(
    rb"\x1a\x45\xdf\xa3|....(moov|mdat|wide|ftyp(?!avi[fs]|he[iv][cxms]|m[is]f1|crx))", re.DOTALL
)


def holds_video(path: Path) -> bool:
    """Say whether a file begins as a video does."""
    with suppress(OSError), path.open("rb") as file:
        return bool(_VIDEO_HEADER.match(file.read(12)))
    return False


def visitors_clip(path: Path) -> Clip:
    clip, most = Clip.open(path, CLIP_PX), CLIP_SECONDS + SPARE_SECONDS
    if clip.seconds > most:
        raise FacecoreError(f"This video lasts {float(clip.seconds):.0f} s. Trim it to {CLIP_SECONDS} s. {ELSEWHERE}")
    if clip.frame_count > most * CLIP_RATE:
        raise FacecoreError(f"This video has too many frames. Export it at {CLIP_RATE} a second or fewer. {ELSEWHERE}")
    return clip


def preview_in(clip: Clip, at: float | None) -> Preview:
    """A frame that the visitor asks for is shown even if no face is found in it, so that they can click on one."""
    bundle = default_bundle()
    return preview_of(clip, bundle) if at is None else preview_at(clip, bundle, min(at, float(clip.seconds)))


def aging_steps(clip: Clip, target: Path, ager: VideoAger) -> Generator[int]:
    """Yield the number of frames done, a few times a second. Gradio closes this when its visitor cancels or leaves."""
    with closing(saving_aged(clip, target, ager)) as frames:
        due = 0.0
        for done in frames:
            if time.monotonic() >= due:
                yield done
                due = time.monotonic() + STEP_SECONDS
