"""Each visitor's gallery, in memory only. One visitor's is never dropped to make room for another's."""

import threading
from collections.abc import Set
from typing import Any

from facecore.errors import FacecoreError
from facecore.recognition.gallery import Gallery
from facecore.server.limits import GALLERY_BYTES

PAGE_LIMITS: dict[str, Any] = {"most_people": 500, "most_photos": 1000, "download": False}  # nobody waits on the Hub


class GalleryStore:
    def __init__(self, capacity_bytes: int = GALLERY_BYTES) -> None:
        self._capacity = capacity_bytes
        self._held: dict[str, Gallery] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._held)

    def of(self, session: str | None) -> Gallery:
        """Return the visitor's gallery, which is empty at first."""
        if not session:
            raise FacecoreError("A gallery needs a session. Use the page, or gradio_client.")
        with self._lock:
            if session not in self._held:
                self._held[session] = Gallery(None, None, False, **PAGE_LIMITS)
            return self._held[session]

    def check_room(self) -> None:
        """Call before work that makes a gallery larger."""
        with self._lock:
            galleries = list(self._held.values())
        held = sum(entry.nbytes for gallery in galleries for entries in gallery.people.values() for entry in entries)
        if held >= self._capacity:
            raise FacecoreError("The server has no room for more gallery photos just now. Try again later.")

    def forget(self, session: str | None) -> None:
        with self._lock:
            self._held.pop(session or "", None)

    def move(self, old: str, new: str) -> None:
        with self._lock:
            if old in self._held:
                self._held[new] = self._held.pop(old)

    def keep_only(self, sessions: Set[str]) -> None:
        with self._lock:
            self._held = {session: gallery for session, gallery in self._held.items() if session in sessions}
