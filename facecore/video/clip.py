"""The one way in for video, with its limits."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from facecore.errors import FacecoreError, reason_for
from facecore.mp4 import BT709_MATRIX, CODEC_THREADS, EXACT, TICK, Colours, Still
from facecore.video.hdr import HLG, PQ, tone_mapped

MAX_MEGAPIXELS = 10  # 4K has 8.3 or 8.8
# Of FFmpeg's formats, only these: others are playlists, which would have it open the files and addresses in them.
FORMATS = {"format_whitelist": "mov,matroska", "protocol_whitelist": "none"}
MISSING_SECONDS = 0.5  # by which a whole file may end before the length that it declares
USUAL_RATE = 30  # frames a second, for a clip of one frame that does not say how long it lasts
NOT_A_VIDEO = "This file is not a video that facecore reads, or it is damaged. Use an MP4, MOV or WebM."
DAMAGED = "This video is damaged or cut short. Copy or download it again, or export it afresh as an MP4."


def as_fraction(ratio: av.AVRational) -> Fraction:
    return Fraction(ratio.num, ratio.den)


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise FacecoreError(f"Cannot read {path}: {reason_for(error)}. Check the path.") from error
    with file, _refusing(NOT_A_VIDEO), av.open(file, "r", container_options=FORMATS) as container, _refusing(DAMAGED):
        yield container


@contextmanager
def _refusing(refusal: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except (av.FFmpegError, OSError) as error:
        raise FacecoreError(refusal) from error


@dataclass(frozen=True)
class Clip:
    """A checked video file, as it is meant to be seen: upright, in square pixels and in ordinary dynamic range."""

    path: Path
    frame_count: int
    seconds: Fraction
    offset: Fraction  # the file's own time at which it starts
    stored_wh: tuple[int, int]  # before it is turned upright
    colours: Colours

    @classmethod
    def open(cls, source: str | os.PathLike[str], longer_px: int | None = None) -> "Clip":
        """Check a file from end to end, decoding only its first frame. Frames larger than `longer_px` are reduced."""
        if not isinstance(source, str | os.PathLike):
            raise FacecoreError(f"A video is given by its path, not as {type(source).__name__}.")
        with opened(path := Path(source)) as container:
            stream = _picture_stream(container)
            offset = Fraction(max(container.start_time or 0, 0), av.time_base)
            try:
                frame_count, end = _extent(container, stream)
            except MemoryError as error:  # FFmpeg refuses a packet of an impossible size
                raise FacecoreError(DAMAGED) from error
        with opened(path) as container:
            stream = _picture_stream(container)
            if (first := next(container.decode(stream), None)) is None:
                raise FacecoreError(DAMAGED)
            width, height = first.width * float(stream.sample_aspect_ratio or 1), first.height
        _check_size(width, height)
        zoom = min(1, longer_px / max(width, height)) if longer_px else 1
        size_wh = max(1, round(width * zoom)), max(1, round(height * zoom))
        return cls(path, frame_count, end - offset, offset, size_wh, _colours(first))

    @property
    def rate(self) -> Fraction:
        """Frames a second, on average."""
        return (self.frame_count / self.seconds).limit_denominator(1001) if self.seconds > 0 else Fraction(USUAL_RATE)

    def stills(self, start: float = 0, every: float = 0) -> Generator[Still]:
        """Yield the frames from the one that shows at `start`, at least `every` seconds apart. There is always one."""
        to_rgb, wanted = VideoReformatter(), None
        with closing(self._decoded(start)) as frames:
            for (frame, begins, lasts), following in pairwise(chain(frames, [None])):  # type: ignore[misc]
                if following is None or following[1] > (start if wanted is None else wanted):
                    wanted = float(begins) + every
                    yield Still(_upright(self._rgb(frame, to_rgb), frame), begins, lasts)
        if wanted is None:
            raise FacecoreError(DAMAGED)

    def _decoded(self, start: float) -> Generator[tuple[av.VideoFrame, Fraction, Fraction]]:
        """Yield each frame with its start, which is always later than the last one's, and its duration."""
        with opened(self.path) as container:
            stream, last = _picture_stream(container), -TICK
            stream.cctx.thread_type, stream.cctx.thread_count = "AUTO", CODEC_THREADS
            tick = as_fraction(stream.time_base)
            if start:
                container.seek(int((start + self.offset) / tick), stream=stream)
            for frame in container.decode(stream):
                _check_size(frame.width, frame.height)
                duration = frame.duration * tick or 1 / self.rate
                last = max(last + TICK, last + duration if frame.pts is None else frame.pts * tick - self.offset)
                yield frame, last, duration

    def _rgb(self, frame: av.VideoFrame, to_rgb: VideoReformatter) -> np.ndarray:
        """A recording may change its size as it goes. Every frame is given the first's."""
        is_hdr = frame.color_trc in (PQ, HLG)
        converted = to_rgb.reformat(
            frame,
            *self.stored_wh,
            "rgb48le" if is_hdr else "rgb24",
            src_color_range=frame.color_range,
            interpolation=EXACT,
            threads=1,
        ).to_ndarray()
        return tone_mapped(converted, frame.color_trc) if is_hdr else np.ascontiguousarray(converted)


def _picture_stream(container: InputContainer) -> av.VideoStream:
    streams = (one for one in container.streams.video if av.stream.Disposition.attached_pic not in one.disposition)
    if (stream := next(streams, None)) is None:
        raise FacecoreError(NOT_A_VIDEO)
    if stream.cctx is None:
        raise FacecoreError("This video's codec is not one that facecore reads. Export it as H.264, HEVC or VP9.")
    _check_size(stream.cctx.width, stream.cctx.height)
    return stream


def _check_size(width: float, height: float) -> None:
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise FacecoreError(f"This video is {width:.0f} x {height:.0f} pixels. Export it at 4K or smaller.")


def _extent(container: InputContainer, stream: av.VideoStream) -> tuple[int, Fraction]:
    """Return the number of frames and the time of their end, from the packets: a browser's recording states neither."""
    count, end, last_of_all = 0, Fraction(0), Fraction(0)
    for packet in container.demux():
        if packet.pts is None:
            continue
        until = (packet.pts + (packet.duration or 0)) * as_fraction(packet.time_base)
        last_of_all = max(last_of_all, until)
        if packet.stream_index == stream.index:
            if packet.is_corrupt:
                raise FacecoreError(DAMAGED)
            if not packet.is_discard:  # a trimmed clip keeps some frames that it does not show
                count, end = count + 1, max(end, until)
    if not count or last_of_all + MISSING_SECONDS < (container.duration or 0) / av.time_base:
        raise FacecoreError(DAMAGED)
    return count, end


def _colours(frame: av.VideoFrame) -> Colours:
    """Keep what the file says, or leaves unsaid, so that any player shows the result as it shows the input."""
    if frame.color_trc in (PQ, HLG):
        return Colours()
    return Colours(BT709_MATRIX if frame.format.is_rgb else frame.colorspace, frame.color_primaries, frame.color_trc)


def _upright(rgb: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Phones store a turn, and for a selfie perhaps a mirroring, as a matrix that takes stored pixels to shown ones."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return rgb
    x_by_x, y_by_x, _, x_by_y, y_by_y = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(x_by_y) > abs(x_by_x):
        rgb, x_by_x, y_by_y = cv2.transpose(rgb), x_by_y, y_by_x
    if x_by_x < 0:
        rgb = cv2.flip(rgb, 1)
    return cv2.flip(rgb, 0) if y_by_y < 0 else rgb
