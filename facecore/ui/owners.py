"""Whose each folder and session is. A browser is known by its cookie; a client without one, by its session."""

from dataclasses import dataclass

from cachetools import TTLCache
from starlette.requests import Request

from facecore.ui.limits import KEEP_SECONDS

COOKIE = "facecore-visitor"
MOST_CLAIMS = 100_000


@dataclass(frozen=True)
class Owner:
    secret: str
    is_browser: bool

    @classmethod
    def of(cls, request: Request, session: str | None = None) -> "Owner | None":
        if cookie := request.cookies.get(COOKIE):
            return cls(cookie, True)
        return cls(session, False) if session else None


class Owners:
    """The first to name a thing owns it, for longer than it is kept. For use on the server's event loop only."""

    def __init__(self) -> None:
        self._owners: TTLCache[str, Owner] = TTLCache(MOST_CLAIMS, 2 * KEEP_SECONDS)

    def claim(self, name: str, owner: Owner | None) -> bool:
        if self._owners.get(name, owner) != owner:
            return False
        if owner:
            self._owners[name] = owner
        return True

    def may_fetch(self, name: str, asker: Owner | None) -> bool:
        """A download names no session, so for a client without a cookie the unguessable URL is the key."""
        owner = self._owners.get(name)
        return owner is None or not owner.is_browser or owner == asker

    def names(self, owner: Owner | None = None) -> list[str]:
        """Return what one visitor owns, or what anyone does."""
        return [name for name, held_by in self._owners.items() if owner in (None, held_by)]
