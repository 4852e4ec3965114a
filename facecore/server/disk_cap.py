"""Deletes the files that nobody is using once they are old, and anyone's when together they pass the cap."""

import asyncio
import contextlib
import heapq
import os
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from facecore.server.limits import DISK_BYTES, KEEP_SECONDS
from facecore.server.owners import Owner, Owners

ENTRY_BYTES = 8192  # a file's last block and its folder, so that empty files are not free
EVICT_TO = 0.8  # of the cap, so that the next upload need not start another search


class StoredFile(NamedTuple):
    modified: float
    nbytes: int
    path: Path


class DiskCap:
    """For use on the server's event loop only."""

    def __init__(self, root: Path, owners: Owners, capacity_bytes: int = DISK_BYTES) -> None:
        self._root, self._owners, self.capacity_bytes = root, owners, capacity_bytes
        self._used = 0  # as last counted, with the uploads since
        self._sweeping = asyncio.Lock()

    async def added(self, nbytes: int) -> None:
        self._used += nbytes + ENTRY_BYTES
        if self._used > self.capacity_bytes:
            await self.sweep()

    async def sweep(self, in_use: Iterable[str] = ()) -> None:
        async with self._sweeping:
            files = await run_in_threadpool(_delete_old, self._root, in_use)
            self._used = sum(file.nbytes for file in files)
            if self._used > self.capacity_bytes:
                evicted = []
                for file in self._in_order_of_eviction(files):
                    if self._used <= EVICT_TO * self.capacity_bytes:
                        break
                    evicted.append(file.path)
                    self._used -= file.nbytes
                await run_in_threadpool(self._evict, evicted)

    def _in_order_of_eviction(self, files: list[StoredFile]) -> Iterator[StoredFile]:
        """Take the oldest file of whoever holds the most, so that a flood of uploads pushes out its own."""
        by_owner: dict[Owner | None, deque[StoredFile]] = defaultdict(deque)
        for file in sorted(files):
            by_owner[self._owners.of(file.path.relative_to(self._root).parts[0])].append(file)
        holders = [(-sum(file.nbytes for file in held), held) for held in by_owner.values()]
        heapq.heapify(holders)
        while holders:
            minus_bytes, held = heapq.heappop(holders)
            yield (file := held.popleft())
            if held:
                heapq.heappush(holders, (minus_bytes + file.nbytes, held))

    def _evict(self, paths: Iterable[Path]) -> None:
        for path in paths:
            with contextlib.suppress(OSError):  # gone meanwhile, or its folder holds more
                path.unlink()
                if path.parent != self._root:
                    path.parent.rmdir()


def _delete_old(root: Path, in_use: Iterable[str]) -> list[StoredFile]:
    """Return the files that remain. Going by age alone takes in those that a killed server left.

    A folder that is in use is dated now, which spares all that is in it, from any other server on this root too.
    """
    for name in in_use:
        with contextlib.suppress(FileNotFoundError):
            os.utime(root / name)
    oldest, kept = time.time() - KEEP_SECONDS, []
    spared = set()
    for folder in root.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if folder.lstat().st_mtime >= oldest:
                spared.add(folder.name)
    for parent, folders, files in os.walk(root, topdown=False):
        for names, remove in (files, Path.unlink), (folders, Path.rmdir):
            for path in (Path(parent, name) for name in names):
                with contextlib.suppress(OSError):  # gone meanwhile, or not yet empty
                    status = path.lstat()
                    if status.st_mtime < oldest and path.relative_to(root).parts[0] not in spared:
                        remove(path)
                    elif names is files:
                        kept.append(StoredFile(status.st_mtime, status.st_size + ENTRY_BYTES, path))
    return kept
