"""Tiny clips, made from the example portraits or from plain pictures, in any format that a camera might use."""

from fractions import Fraction
from functools import cache

import av
import numpy as np

import facecore
from facecore.bundle import ASSETS
from facecore.evaluation.filming import filmed
from facecore.mp4 import EXACT
from facecore.video.clip import Clip

SIZE_WH, FACE_PX, FRAME_MS = (256, 208), 96, 40
QUALITY = {
    "libx264": {"crf": "10", "preset": "ultrafast"},
    "libx265": {"crf": "10", "preset": "ultrafast", "x265-params": "log-level=none"},
    "libvpx-vp9": {"lossless": "1", "deadline": "realtime"},
}
TONE_HZ = 440


@cache
def portrait(name):
    return facecore.find_faces(next((ASSETS / "examples").glob(f"?-{name}.jpg")))[0]


def shot(name, frames, size_wh=SIZE_WH, face_px=FACE_PX):
    return list(filmed(portrait(name), size_wh, face_px, frames))


def write_clip(path, pictures, codec="libx264", *, starts_ms=None, sound=None, pixels="yuv420p", tags=(), adjust=None):
    """`sound` names the codec of a tone, `tags` are the colours' fields, and `adjust` takes the picture stream."""
    starts_ms, tags = starts_ms or [FRAME_MS * index for index in range(len(pictures))], dict(tags)
    with av.open(path, "w", container_options={} if path.suffix == ".webm" else {"movflags": "faststart"}) as file:
        stream = file.add_stream(codec, 1000 // FRAME_MS, QUALITY[codec])
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt, stream.cctx.time_base, stream.cctx.max_b_frames = pixels, Fraction(1, 1000), 0
        for name, value in tags.items():
            setattr(stream.cctx, name, value)
        track = file.add_stream(sound, 48_000, layout="mono") if sound else None
        if adjust:
            adjust(stream)
        for picture, start in zip(pictures, starts_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.dtype == np.uint8 else "rgb48le").reformat(
                format=pixels,
                dst_colorspace=tags.get("colorspace"),
                dst_color_range=tags.get("color_range"),
                interpolation=EXACT,
            )
            frame.pts, frame.time_base = start, Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
        if track:
            times = np.arange(48 * (starts_ms[-1] - starts_ms[0] + FRAME_MS), dtype=np.float32) / 48_000
            tone = av.AudioFrame.from_ndarray(np.sin(2 * np.pi * TONE_HZ * times)[None] / 2, "fltp", "mono")
            tone.sample_rate, tone.time_base, tone.pts = 48_000, Fraction(1, 48_000), 48 * starts_ms[0]
            file.mux([*track.encode(tone), *track.encode(None)])
    return path


def pictures_in(path):
    return np.array([still.rgb for still in Clip.open(path).stills()])


def difference(first, second):
    """Return the mean difference in levels for each picture."""
    return np.abs(np.subtract(first, second, dtype=int)).mean((-3, -2, -1))
