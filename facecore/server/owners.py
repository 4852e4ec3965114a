"""Whose each folder and session is. A visitor is known by a cookie; one who keeps no cookies, by their session."""

import secrets
from dataclasses import dataclass

from cachetools import TTLCache
from starlette.requests import Request

from facecore.server.limits import KEEP_SECONDS

# A browser keeps the first over plain HTTP, and the second inside another site's frame, as on a Space's page. There it
# is partitioned: each site that frames the app gets a visitor of its own.
COOKIES = {"facecore-visitor": "SameSite=Lax", "facecore-framed": "SameSite=None; Secure; Partitioned"}
MOST_CLAIMS = 100_000


def new_cookies() -> list[str]:
    secret = secrets.token_hex(16)
    return [f"{name}={secret}; Path=/; HttpOnly; {scope}" for name, scope in COOKIES.items()]


@dataclass(frozen=True)
class Owner:
    secret: str
    has_cookie: bool

    @classmethod
    def of(cls, request: Request, session: str | None = None) -> "Owner":
        cookie = next(filter(None, map(request.cookies.get, COOKIES)), None)
        return cls(cookie, True) if cookie else cls(session or "", False)


NAMELESS = Owner("", False)  # an upload names no session, so without a cookie it is nobody's until an event names it


class Owners:
    """The first to name a thing owns it, for longer than it is kept. For use on the server's event loop only."""

    def __init__(self) -> None:
        self._owners: TTLCache[str, Owner] = TTLCache(MOST_CLAIMS, 2 * KEEP_SECONDS)

    def of(self, name: str) -> Owner | None:
        return self._owners.get(name)

    def claim(self, name: str, owner: Owner) -> bool:
        held_by = self._owners.get(name, owner)
        if allowed := held_by == owner or (held_by == NAMELESS and not owner.has_cookie):
            self._owners[name] = owner
        return allowed

    def names(self, owner: Owner | None = None) -> list[str]:
        """Return what one visitor owns, or what anyone does."""
        return [name for name, held_by in self._owners.items() if owner in (None, held_by)]
