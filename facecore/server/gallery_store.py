"""Each visitor's gallery, in memory only. One visitor's is never dropped to make room for another's."""

import threading
import time
from collections.abc import Callable

from facecore.errors import FacecoreError
from facecore.recognition.gallery import Gallery
from facecore.server.limits import GALLERY_BYTES, GRACE_SECONDS, KEEP_SECONDS

PAGE_LIMITS = {"most_people": 500, "most_photos": 1000}


class GalleryStore:
    def __init__(self, capacity_bytes: int = GALLERY_BYTES, clock: Callable[[], float] = time.monotonic) -> None:
        self._capacity, self._clock = capacity_bytes, clock
        self._held: dict[str, tuple[Gallery, float]] = {}  # with the time at which it is deleted
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._held)

    def of(self, session: str | None) -> Gallery:
        """Return the visitor's gallery, which is empty at first, and keep it for a while longer."""
        if not session:
            raise FacecoreError("A gallery needs a session. Use the page, or gradio_client.")
        with self._lock:
            gallery = self._held[session][0] if session in self._held else Gallery(None, None, False, **PAGE_LIMITS)
            self._held[session] = gallery, self._clock() + KEEP_SECONDS
        return gallery

    def check_room(self) -> None:
        """Call before work that makes a gallery larger."""
        with self._lock:
            galleries = [gallery for gallery, _ in self._held.values()]
        held = sum(entry.nbytes for gallery in galleries for entries in gallery.people.values() for entry in entries)
        if held >= self._capacity:
            raise FacecoreError("The server has no room for more gallery photos just now. Try again later.")

    def forget(self, session: str | None) -> None:
        with self._lock:
            self._held.pop(session or "", None)

    def leave(self, session: str | None) -> None:
        """Delete the gallery soon, unless the visitor turns out to be there still."""
        with self._lock:
            if session in self._held:
                gallery, deadline = self._held[session]
                self._held[session] = gallery, min(deadline, self._clock() + GRACE_SECONDS)

    def sweep(self) -> None:
        with self._lock:
            self._held = {session: held for session, held in self._held.items() if held[1] > self._clock()}
