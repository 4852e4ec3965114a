"""Keeps running jobs and cached photos within one budget of memory. Jobs on large photos take turns."""

import asyncio
import re
import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image
from starlette.concurrency import run_in_threadpool

from facecore.photo import MAX_MEGAPIXELS, READ_FORMATS
from facecore.server import heap
from facecore.server.folders import FOLDER_NAME, is_offered
from facecore.server.limits import RESTING_BYTES, WORKING_BYTES
from facecore.server.photo_cache import PhotoCache, Selection

JOB_BYTES = 100 * 10**6  # the work on a head, whatever the size of the photo
HELD_BYTES_PER_PIXEL = 3
PASSING_BYTES_PER_PIXEL = 13  # the peak of decoding a photo, or of aging a face that fills it
MOST_JOB_MEGAPIXELS = 160  # a person and both parents, at 48 megapixels each
WAIT_SECONDS = 60
LARGE_SHARE, TIDY_SECONDS = 0.75, 0.1  # from about 30 megapixels
BUSY = "The server is busy with other large photos. Try again in a minute, or use a smaller photo."
TOO_LARGE = f"Together these photos have more than {MOST_JOB_MEGAPIXELS} megapixels. Remove or shrink one."


@dataclass(frozen=True, eq=False)
class MemoryNeed:
    cache_keys: frozenset[Selection]
    nbytes: int

    @classmethod
    def of(cls, inputs: Any, batch: Any = None) -> "MemoryNeed":
        """A job holds all the photos in its inputs at once, and those of a batch one at a time."""
        held, passing = ({photo: _pixels(photo) for photo in _photos_in(values)} for values in (inputs, batch))
        if sum(held.values()) > MOST_JOB_MEGAPIXELS * 10**6:
            raise gr.Error(TOO_LARGE, print_exception=False)
        pixels = sum(held.values()) + max(passing.values(), default=0)
        largest = max([0, *held.values(), *passing.values()])
        nbytes = JOB_BYTES + HELD_BYTES_PER_PIXEL * pixels + PASSING_BYTES_PER_PIXEL * largest
        return cls(frozenset(photo for photo in held if isinstance(photo, Selection)), nbytes if pixels else 0)


class MemoryBudget:
    """For use on the server's event loop only."""

    def __init__(self, photo_cache: PhotoCache, capacity_bytes: int = WORKING_BYTES) -> None:
        self._photo_cache, self._capacity = photo_cache, capacity_bytes
        self._running: list[MemoryNeed] = []
        self._waiting_line = (
            asyncio.Lock()
        )  # first come, first served, or small jobs would keep a large one out for ever
        self._job_ended = asyncio.Event()

    @asynccontextmanager
    async def reserved(self, need: MemoryNeed) -> AsyncIterator[None]:
        """Wait until a job fits, and drop cached photos to make room for it. One that could never fit runs alone."""
        if not need.nbytes:
            yield
            return
        try:
            async with asyncio.timeout(WAIT_SECONDS), self._waiting_line:
                while self._running and need.nbytes > self._free_bytes:
                    self._job_ended.clear()
                    await self._job_ended.wait()
        except TimeoutError:
            raise gr.Error(BUSY, print_exception=False) from None
        self._running.append(need)
        tidying = asyncio.create_task(self._tidy_while_large(need))
        try:
            in_use = {key for job in self._running for key in job.cache_keys}
            self._photo_cache.shrink(min(self._free_bytes, RESTING_BYTES), sparing=in_use)
            yield
        finally:
            tidying.cancel()
            self._running.remove(need)
            self._job_ended.set()

    async def _tidy_while_large(self, need: MemoryNeed) -> None:
        """A large job's arrays are mapped afresh, on top of the small pieces that it and the dropped photos freed."""
        while need.nbytes > self._capacity * LARGE_SHARE:
            await run_in_threadpool(heap.return_free_memory)
            await asyncio.sleep(TIDY_SECONDS)

    @property
    def _free_bytes(self) -> int:
        return self._capacity - sum(job.nbytes for job in self._running)


def _photos_in(value: Any) -> Iterator[Selection | Path]:
    if isinstance(value, Selection):
        yield value.cache_key
    elif isinstance(value, str):
        if FOLDER_NAME.search(value):
            yield Path(re.sub(r"^[\d,]+ ", "", value))  # a slot's arrival starts with a stamp
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _photos_in(part)


def _pixels(photo: Selection | Path) -> int:
    """Read the header alone. A file that the loader will refuse costs nothing."""
    path = photo.upload if isinstance(photo, Selection) else photo
    try:
        if not is_offered(path):
            return 0
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=READ_FORMATS) as image,
        ):
            pixels = image.width * image.height
    except Exception:  # the decoders' errors share no other base, and it is the loader that names the cause
        return 0
    return pixels if pixels <= MAX_MEGAPIXELS * 10**6 else 0
