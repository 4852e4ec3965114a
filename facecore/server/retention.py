"""Deletes what the server holds for visitors: when they ask, when they have left, and when it is old."""

import asyncio
import traceback
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware

from facecore.server import folders, heap
from facecore.server.access import AccessControl
from facecore.server.disk_cap import DiskCap
from facecore.server.gallery_store import GalleryStore
from facecore.server.limits import GRACE_SECONDS, KEEP_SECONDS, SWEEP_SECONDS
from facecore.server.owners import NAMELESS, Owner, Owners
from facecore.server.photo_cache import PhotoCache


class Retention:
    """Builds the delete button in the current layout. Its work runs on the event loop."""

    def __init__(self, app: gr.Blocks, photo_cache: PhotoCache, galleries: GalleryStore) -> None:
        self._app, self._photo_cache, self._galleries = app, photo_cache, galleries
        self._root, self._owners = Path(get_upload_folder()), Owners()
        self.disk_cap = DiskCap(self._root, self._owners)
        self._left: dict[str, datetime] = {}  # when each closed tab's connection ended
        with gr.Row(elem_id="delete-photos"):
            button = gr.Button("Delete my photos", size="sm", scale=0, min_width=160)
        # Past the queue, which may be full. Reloading is the one way to empty every part of every tab.
        deleted = button.click(self._on_delete, queue=False, api_visibility="private")
        deleted.success(None, js="() => facecore.startAfresh()")
        app.unload(self._on_leave)

    @property
    def server_settings(self) -> dict[str, Any]:
        return {
            "middleware": [Middleware(AccessControl, owners=self._owners, disk_cap=self.disk_cap)],
            "lifespan": self._lifespan,
        }

    def forget_absent(self, now: datetime) -> None:
        """Drop the sessions that are idle, or whose tab closed a while ago and was not heard from again."""
        queue = self._app._queue
        for session, used in list(self._app.state_holder.time_last_used.items()):
            has_left = used <= self._left.get(session, datetime.min)
            if (now - used).total_seconds() > (GRACE_SECONDS if has_left else KEEP_SECONDS):
                self._forget(session)
                queue.pending_messages_per_session.pop(session, None)  # results that nobody collected
        for session, pending in list(queue.pending_event_ids_session.items()):
            if not pending and session not in self._app.state_holder:
                del queue.pending_event_ids_session[session]
        self._left = {session: left for session, left in self._left.items() if session in self._app.state_holder}
        for names in self._app.temp_file_sets:  # Gradio's list of every file it has seen, which only grows
            names.clear()

    def delete_all(self) -> None:
        """Call once the server has stopped. Its own shutdown never finishes while a page is open."""
        self._delete(self._owners.names())

    async def _on_delete(self, request: gr.Request) -> None:
        if (owner := Owner.of(request.request, request.session_hash)) != NAMELESS:  # type: ignore[arg-type]
            self._delete(self._owners.names(owner))

    async def _on_leave(self, request: gr.Request) -> None:
        session = request.session_hash or ""
        self._photo_cache.forget_session(session)
        self._galleries.leave(session)
        self._left[session] = datetime.now()
        await run_in_threadpool(heap.return_free_memory)

    def _delete(self, names: list[str]) -> None:
        for name in names:
            if folders.FOLDER_NAME.fullmatch(name):
                folders.delete_folder(self._root / name)
            else:
                self._forget(name)

    def _forget(self, session: str) -> None:
        """Gradio keeps a session until it runs out of room."""
        self._photo_cache.forget_session(session)
        self._galleries.forget(session)
        self._app.state_holder.session_data.pop(session, None)
        self._app.state_holder.time_last_used.pop(session, None)

    @asynccontextmanager
    async def _lifespan(self, _server: Any) -> AsyncIterator[None]:
        await self.disk_cap.sweep()
        sweeper = asyncio.create_task(self._keep_sweeping())
        yield
        sweeper.cancel()

    async def _keep_sweeping(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            try:
                await self.disk_cap.sweep()
                self._photo_cache.sweep()
                self._galleries.sweep()
                self.forget_absent(datetime.now())
            except Exception:  # one failed round must not end all deletion
                traceback.print_exc()
