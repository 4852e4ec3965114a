"""Deletes what the server holds for visitors: when they ask, when they have left, and when it is old."""

import asyncio
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from itertools import filterfalse
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool

from facecore.server import folders, heap
from facecore.server.disk_cap import DiskCap
from facecore.server.gallery_store import GalleryStore
from facecore.server.gradio_internals import HookedBlocks
from facecore.server.limits import GRACE_SECONDS, KEEP_SECONDS, SWEEP_SECONDS
from facecore.server.owners import Owner, Owners
from facecore.server.photo_cache import PhotoCache


class Retention:
    """Its work runs on the server's event loop."""

    def __init__(
        self, app: HookedBlocks, owners: Owners, disk_cap: DiskCap, photo_cache: PhotoCache, galleries: GalleryStore
    ) -> None:
        self._app, self._owners, self._disk_cap = app, owners, disk_cap
        self._root, self._photo_cache, self._galleries = folders.private_root(), photo_cache, galleries
        self._left: dict[str, datetime] = {}  # when each closed tab's connection ended

    def forget_absent(self, now: datetime) -> None:
        """Drop the sessions that are idle, or whose tab closed a while ago and was not heard from again."""
        for session, used in self._app.sessions_last_used().items():
            has_left = used <= self._left.get(session, datetime.min)
            if has_left:  # again, for a job that was decoding its photo as the tab closed
                self._photo_cache.forget_session(session)
            if (now - used).total_seconds() > (GRACE_SECONDS if has_left else KEEP_SECONDS):
                self._forget(session)
                self._app.forget_uncollected_results(session)
        remaining = self._app.sessions_last_used()
        self._left = {session: left for session, left in self._left.items() if session in remaining}
        self._app.prune_records()

    def delete_all(self) -> None:
        """Call once the server has stopped. Its own shutdown never finishes while a page is open."""
        self._delete(self._owners.names())

    async def on_delete(self, request: gr.Request) -> None:
        owner = Owner.of(dict(request.cookies), request.username).in_session(request.session_hash or "")
        if owner.secret:
            self._delete(self._owners.names(owner))

    async def on_leave(self, request: gr.Request) -> None:
        session = request.session_hash or ""
        self._left[session] = datetime.now()
        self._photo_cache.forget_session(session)
        self._galleries.leave(session)
        await run_in_threadpool(heap.return_free_memory)

    def _delete(self, names: list[str]) -> None:
        """The files go first, so that a job that is running cannot put their photos back in memory."""
        for folder in filter(folders.FOLDER_NAME.fullmatch, names):
            folders.delete_folder(self._root / folder)
        for session in filterfalse(folders.FOLDER_NAME.fullmatch, names):
            self._forget(session)

    def _forget(self, session: str) -> None:
        self._photo_cache.forget_session(session)
        self._galleries.forget(session)
        self._app.forget_state(session)

    @asynccontextmanager
    async def sweeping(self, _server: Any) -> AsyncIterator[None]:
        """Delete what is due for as long as the server runs, starting with what an earlier one left."""
        await self._disk_cap.sweep()
        sweeper = asyncio.create_task(self._keep_sweeping())
        yield
        sweeper.cancel()

    async def _keep_sweeping(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            try:
                await self._disk_cap.sweep()
                self._photo_cache.sweep()
                self._galleries.sweep()
                self.forget_absent(datetime.now())
            except Exception:  # one failed round must not end all deletion
                traceback.print_exc()
