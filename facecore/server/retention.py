"""Holds a visitor's files, state and gallery together, through reloads, and deletes them together."""

import asyncio
import shutil
import time
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool

from facecore.server import folders, heap
from facecore.server.disk_cap import DiskCap
from facecore.server.gallery_store import GalleryStore
from facecore.server.gradio_internals import HookedBlocks
from facecore.server.limits import KEEP_SECONDS, SWEEP_SECONDS
from facecore.server.owners import Owner, Owners
from facecore.server.photo_cache import PhotoCache
from facecore.server.visits import Visits, Window


class Retention:
    """Its work runs on the server's event loop."""

    def __init__(
        self, app: HookedBlocks, owners: Owners, disk_cap: DiskCap, photo_cache: PhotoCache, galleries: GalleryStore
    ) -> None:
        self._app, self._owners, self._disk_cap = app, owners, disk_cap
        self._root, self._photo_cache, self._galleries = folders.private_root(), photo_cache, galleries
        self.visits = Visits()

    def open_page(self, request: gr.Request, previous: str, was_reloaded: bool) -> Window | None:
        """Note a page that has loaded. Return the window whose work it takes up, if any."""
        session, owner = request.session_hash or "", _owner_of(request)
        if window := self.visits.left_behind(owner, previous, was_reloaded):
            self._app.move_state(window.sessions[-1], session)
            self._galleries.move(window.sessions[-1], session)
            self._owners.keep(self._owners.names(window.owner), owner)  # without a cookie, the session is the owner
            self.visits.reopen(window, session, owner)
        else:
            self.visits.window(session, owner).kept = {}
        self._drop_evicted_pages()
        return window

    async def on_leave(self, request: gr.Request) -> None:
        if window := self.visits.windows.get(request.session_hash or ""):
            window.lose_connection()
            self._drop_photos(window)
            await run_in_threadpool(heap.return_free_memory)

    async def on_delete(self, request: gr.Request) -> None:
        if (owner := _owner_of(request)).secret:
            self._delete_folders(self._owners.names(owner))
            self._end_visit(owner)

    def delete_all(self) -> None:
        """Call once the server has stopped. Its own shutdown never finishes while a page is open."""
        self._delete_folders(self._owners.names())

    def sweep(self, now: float) -> list[str]:
        """Delete all that the visitors whose time is up have. Return the folders that the others own."""
        names = self._owners.by_owner()
        in_use: list[str] = []
        for owner, deadline in self.visits.deadlines().items():
            if deadline <= now:
                for folder in self._folders(names[owner]):  # no job is running, and an API client may come back
                    shutil.rmtree(folder, ignore_errors=True)
                self._end_visit(owner)
            else:
                self._owners.keep(names[owner], owner)
                in_use += (folder.name for folder in self._folders(names[owner]))
        self._drop_evicted_pages()
        for window in self.visits.windows.values():
            if window.is_closed:  # again, for a job that was decoding its photo as the window closed
                self._drop_photos(window)
        for session, used in self._app.sessions_last_used().items():
            if session not in self.visits.windows and now - used.timestamp() > KEEP_SECONDS:
                self._forget(session)  # a call that named no session, or the last words of a deleted one
        held = {*self.visits.windows, *self._app.sessions_last_used()}
        self._galleries.keep_only(held)
        self._photo_cache.sweep()
        self._app.prune_records(held)
        return in_use

    def _drop_evicted_pages(self) -> None:
        """Gradio drops the state of the least recently used session when it has too many. That page starts afresh."""
        for session in self.visits.windows.keys() - self._app.sessions_last_used():
            self.visits.windows[session].kept = None

    def _drop_photos(self, window: Window) -> None:
        """They are decoded again if the visitor returns."""
        for session in window.sessions:
            self._photo_cache.forget_session(session)

    def _end_visit(self, owner: Owner) -> None:
        """Delete the files first, so that a job that is running cannot put their photos back in memory."""
        for session in (session for window in self.visits.of(owner) for session in window.sessions):
            self._forget(session)
        self.visits.end(owner)

    def _delete_folders(self, names: list[str]) -> None:
        for folder in self._folders(names):
            folders.delete_folder(folder)

    def _folders(self, names: list[str]) -> list[Path]:
        return [self._root / name for name in names if folders.FOLDER_NAME.fullmatch(name)]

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
                await self._disk_cap.sweep(in_use=self.sweep(time.time()))
            except Exception:  # one failed round must not end all deletion
                traceback.print_exc()


def _owner_of(request: gr.Request) -> Owner:
    return Owner.of(dict(request.cookies), request.username).in_session(request.session_hash or "")
