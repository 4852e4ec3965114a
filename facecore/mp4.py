"""Write pictures, and any sound, as an H.264 MP4 that browsers play. It is marked as altered, and says nothing else."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc, Interpolation, VideoReformatter

from facecore.files import written_whole
from facecore.marks import ALTERED_XMP, altered_note

TICK = Fraction(1, 120_000)  # seconds; a frame at any of the usual rates lasts a whole number of them
# Without these, a picture that goes to RGB and back comes out more than a level darker.
EXACT = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
# Looking ahead costs this preset no time, and more than halves the file.
ENCODING = {"crf": "18", "preset": "superfast", "x264-params": "mbtree=1:rc-lookahead=10"}
CODEC_THREADS = 2  # each holds frames, and FFmpeg would start more than one for every core of a shared host
BT709_MATRIX = 1  # in ITU-T H.273
XMP_BOX = b"uuid" + bytes.fromhex("be7acfcb97a942e89c71999491e3afac")  # XMP Specification, part 3


@dataclass(frozen=True)
class Colours:
    """What a video's numbers mean, by the codes of ITU-T H.273."""

    matrix: int = BT709_MATRIX
    primaries: int = ColorPrimaries.BT709
    curve: int = ColorTrc.BT709


SRGB = Colours(curve=ColorTrc.IEC61966_2_1)


@dataclass(frozen=True)
class Still:
    """One frame of a video. Times are seconds."""

    rgb: np.ndarray
    start: Fraction
    duration: Fraction

    @cached_property
    def half(self) -> "Still":
        """The same at half the size, for whatever needs few pixels."""
        rows, columns = (max(1, side // 2) for side in self.rgb.shape[:2])
        return replace(self, rgb=cv2.resize(self.rgb[: 2 * rows, : 2 * columns], (columns, rows)))


class Mp4:
    """An open file, which takes frames in order. An odd side gains a row or a column, as H.264 needs."""

    def __init__(self, container: OutputContainer, shape_hw: tuple[int, ...], rate: Fraction, colours: Colours) -> None:
        self.container, self._colours, self._to_yuv = container, colours, VideoReformatter()
        self._durations: dict[int | None, int] = {}  # of the frames that are in the encoder
        self._stream = container.add_stream("libx264", rate, ENCODING)
        self._stream.time_base = TICK
        codec = self._stream.cctx
        codec.height, codec.width = (side + side % 2 for side in shape_hw[:2])
        codec.pix_fmt, codec.time_base, codec.color_range = "yuv420p", TICK, ColorRange.MPEG
        codec.colorspace, codec.color_primaries, codec.color_trc = colours.matrix, colours.primaries, colours.curve
        codec.thread_type, codec.thread_count = "FRAME", CODEC_THREADS
        codec.max_b_frames = 0  # with frames out of order, a file of uneven frames is given the wrong length

    def write(self, still: Still) -> None:
        rgb = np.ascontiguousarray(still.rgb)
        if any(odd := [side % 2 for side in rgb.shape[:2]]):
            rgb = np.pad(rgb, [(0, odd[0]), (0, odd[1]), (0, 0)], mode="edge")
        frame = self._to_yuv.reformat(
            av.VideoFrame.from_numpy_buffer(rgb),
            format="yuv420p",
            dst_colorspace=self._colours.matrix,
            dst_color_range=ColorRange.MPEG,
            interpolation=EXACT,
            threads=1,
        )
        frame.pts, frame.time_base = round(still.start / TICK), TICK
        self._durations[frame.pts] = round(still.duration / TICK)
        self.encode(frame)

    def encode(self, frame: av.VideoFrame | None) -> None:
        """None empties the encoder."""
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self.container.mux(packet)


@contextmanager
def writing_mp4(path: Path, shape_hw: tuple[int, ...], rate: Fraction, colours: Colours, origin: str) -> Iterator[Mp4]:
    """The file appears whole or not at all."""
    with written_whole(path) as file:
        # By name, since the index is moved to the front, where a browser needs it, by reading the file back.
        with av.open(f"file:{file.name}", "w", "mp4", container_options={"movflags": "faststart"}) as container:
            container.metadata["comment"] = altered_note(origin)
            yield (mp4 := Mp4(container, shape_hw, rate, colours))
            mp4.encode(None)
        box = XMP_BOX + ALTERED_XMP.encode()
        file.seek(0, 2)
        file.write((4 + len(box)).to_bytes(4) + box)


def save_mp4(frames: Iterable[np.ndarray], path: Path, frame_ms: int, origin: str = "") -> None:
    """Write sRGB pictures of one size, evenly spaced, without sound."""
    duration, first = Fraction(frame_ms, 1000), next(rest := iter(frames))
    with writing_mp4(path, first.shape, 1 / duration, SRGB, origin) as mp4:
        for index, rgb in enumerate(chain([first], rest)):
            mp4.write(Still(rgb, index * duration, duration))
