"""Whose each folder and session is. A visitor is known by their login, if any, and by a cookie or else a session."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from cachetools import TTLCache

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
    """A cookie outlasts a login, so each user of one browser is an owner of their own."""

    secret: str  # an upload names no session, so without a cookie this is empty until an event names the upload
    has_cookie: bool
    user: str | None = None

    @classmethod
    def of(cls, cookies: Mapping[str, str], user: str | None) -> "Owner":
        cookie = next(filter(None, map(cookies.get, COOKIES)), "")
        return cls(cookie, bool(cookie), user)

    def in_session(self, session: str) -> "Owner":
        return self if self.has_cookie else replace(self, secret=session)

    def shuts_out(self, asker: "Owner") -> bool:
        """For a request that names no session, where one visitor without a cookie looks like another."""
        return asker != self if self.has_cookie else asker.user != self.user


class Owners:
    """The first to name a thing owns it, for longer than it is kept. For use on the server's event loop only."""

    def __init__(self) -> None:
        self._owners: TTLCache[str, Owner] = TTLCache(MOST_CLAIMS, 2 * KEEP_SECONDS)

    def of(self, name: str) -> Owner | None:
        return self._owners.get(name)

    def claim(self, name: str, owner: Owner) -> bool:
        held_by = self._owners.get(name, owner)
        if allowed := held_by in (owner, owner.in_session("")):
            self._owners[name] = owner
        return allowed

    def keep(self, names: Iterable[str], owner: Owner) -> None:
        """Make these names an owner's, for a while longer."""
        self._owners.update(dict.fromkeys(names, owner))

    def by_owner(self) -> defaultdict[Owner, list[str]]:
        names = defaultdict(list)
        for name, owner in self._owners.items():
            names[owner].append(name)
        return names

    def names(self, owner: Owner | None = None) -> list[str]:
        """Return what one visitor owns, or what anyone does."""
        return [name for name, held_by in self._owners.items() if owner in (None, held_by)]
