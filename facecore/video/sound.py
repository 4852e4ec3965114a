"""Take a clip's sound into its result: as it is where browsers play it, and as AAC where they may not."""

from collections.abc import Generator
from contextlib import suppress
from itertools import chain
from typing import cast

import av
from av.container import OutputContainer
from av.filter import Graph

from facecore.video.clip import Clip, as_fraction, opened

COPIED_CODECS = ("aac", "mp3")
SAMPLE_RATE, BITS_PER_CHANNEL = 48_000, 96_000  # a second


class Sound:
    """A clip's first track that can be decoded, without its metadata.

    It is written a little at a time, in step with the pictures, so that neither waits in memory for the other.
    """

    def __init__(self, clip: Clip, result: OutputContainer) -> None:
        self._result, self._written = result, float("-inf")
        with opened(clip.path) as container:
            track = next((stream for stream in container.streams.audio if stream.cctx is not None), None)
            if track is None:
                self._packets: Generator[av.Packet] = (packet for packet in list[av.Packet]())
            elif track.cctx.codec.canonical_name in COPIED_CODECS:
                (copy := result.add_stream_from_template(track, opaque=True)).metadata.clear()
                self._packets = _copied(clip, track.index, copy)
            else:
                channels = min(track.cctx.channels, 2)
                aac = result.add_stream("aac", SAMPLE_RATE)
                aac.cctx.layout, aac.cctx.bit_rate = "mono" if channels == 1 else "stereo", channels * BITS_PER_CHANNEL
                self._packets = _encoded(clip, track.index, aac)

    def write_until(self, seconds: float) -> None:
        while self._written < seconds and (packet := next(self._packets, None)) is not None:
            self._written = float((packet.pts or 0) * packet.time_base)
            self._result.mux(packet)

    def close(self) -> None:
        self._packets.close()


def _copied(clip: Clip, index: int, copy: av.AudioStream) -> Generator[av.Packet]:
    with opened(clip.path) as container:
        last = None
        for packet in container.demux(index):
            if packet.pts is not None and packet.size:
                start = packet.pts - round(clip.offset / as_fraction(packet.time_base))
                packet.pts = packet.dts = last = start if last is None else max(start, last + 1)
                packet.stream = copy
                yield packet


def _encoded(clip: Clip, index: int, aac: av.AudioStream) -> Generator[av.Packet]:
    with opened(clip.path) as container:
        track = container.streams[index]
        assert isinstance(track, av.AudioStream)
        # WebM times its sound to the millisecond only. The resampler counts samples, and fills real gaps with silence.
        graph = Graph()
        graph.link_nodes(
            graph.add_abuffer(template=track),
            graph.add("asetpts", f"PTS-{float(clip.offset):f}/TB"),
            graph.add("aresample", f"{SAMPLE_RATE}:async=1:first_pts=0"),
            graph.add("abuffersink"),
        ).configure()
        for frame in chain(container.decode(track), [None]):
            graph.push(frame)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield from aac.encode(cast(av.AudioFrame, graph.pull()))
        yield from aac.encode(None)
