"""A Gradio app that keeps its visitors apart, within its limits, and deletes what they leave."""

import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import gradio as gr
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware

from facecore.errors import OUT_OF_MEMORY, FacecoreError
from facecore.server.access import AccessControl
from facecore.server.disk_cap import DiskCap
from facecore.server.folders import private_root, use_private_root
from facecore.server.gallery_store import GalleryStore
from facecore.server.gradio_internals import HookedBlocks
from facecore.server.heap import share_one_pool
from facecore.server.limits import MOST_SESSIONS, QUEUE_LENGTH, UPLOAD_BYTES
from facecore.server.memory_budget import MemoryBudget, MemoryNeed
from facecore.server.owners import Owners
from facecore.server.photo_cache import PhotoCache
from facecore.server.retention import Retention


class HostedApp(HookedBlocks):
    def __init__(self, title: str) -> None:
        use_private_root()
        share_one_pool()
        super().__init__(title=title, analytics_enabled=False)
        self.photo_cache, self.galleries, self.owners = PhotoCache(), GalleryStore(), Owners()
        self.memory_budget = MemoryBudget(self.photo_cache)
        self.disk_cap = DiskCap(private_root(), self.owners)
        self.retention = Retention(self, self.owners, self.disk_cap, self.photo_cache, self.galleries)

    @asynccontextmanager
    async def around_event(self, session: str, inputs: list[Any], event_data: Any) -> AsyncIterator[None]:
        """Count an event as its visitor's action, and run it once there is memory for it."""
        owner = self.owners.of(session)
        with self.retention.visits.window(session, owner).acting() if owner else nullcontext():
            async with self.memory_budget.reserved(await run_in_threadpool(MemoryNeed.of, inputs, event_data)):
                try:
                    yield
                except MemoryError as error:
                    raise gr.Error(OUT_OF_MEMORY, print_exception=False) from error

    def start(self, **settings: Any) -> str:
        """Begin to serve, with further settings for `launch`, and return the URL."""
        self.queue(max_size=QUEUE_LENGTH, api_open=False)  # an open API is a way round the queue's limits
        access = Middleware(AccessControl, owners=self.owners, disk_cap=self.disk_cap)
        try:
            _, url, _ = self.launch(
                app_kwargs={"middleware": [access], "lifespan": self.retention.sweeping},
                state_session_capacity=MOST_SESSIONS,
                prevent_thread_lock=True,
                max_file_size=UPLOAD_BYTES,
                run_history=False,
                enable_monitoring=False,
                ssr_mode=False,
                **settings,
            )
        except OSError as error:
            raise FacecoreError(f"Cannot start the app; try another --port or --host. {error}") from error
        self.serve_own_scripts()
        return url

    def serve_until_stopped(self, once_started: Callable[[], None], **settings: Any) -> None:
        """Serve until Ctrl+C or SIGTERM, then delete every visitor's files."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # Gradio returns only on Ctrl+C
        try:
            self.start(**settings)
            once_started()
            self.block_thread()
        finally:
            self.retention.delete_all()
