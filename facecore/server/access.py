"""What stands between a request and Gradio, which would serve any upload to anyone and fetch any public URL."""

import contextlib
import json
import math
import time
from pathlib import Path

from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facecore.server.disk_cap import DiskCap
from facecore.server.folders import FOLDER_NAME, is_offered, private_root, session_folder
from facecore.server.gradio_internals import files_in_event, logged_in_user
from facecore.server.limits import COLLECT_SECONDS
from facecore.server.owners import Owner, Owners, new_cookies
from facecore.server.uploads import UploadIntake

API = "/gradio_api/"
MOST_EVENT_BYTES = 4 * 2**20  # ten times the fullest sketch
# These would fetch a URL, copy a session's pictures to disk, and take a video.
UNUSED_ROUTES = ("proxy=", "deep_link", "process_recording")
NOT_YOURS = "That belongs to another visitor. Reload the page, and add your own photo."
NOT_UPLOADED = "Upload the photo itself. This server fetches no URL, and reads no file that was not uploaded."
SESSION_HEADER = "X-Facecore-Session"  # stands in for the cookie when the page fetches a file
NO_COOKIE = f"Without cookies, only a result can be downloaded, and only for {COLLECT_SECONDS // 60} minutes."


class AccessControl:
    def __init__(self, app: ASGIApp, owners: Owners, disk_cap: DiskCap) -> None:
        self._app, self._owners, self._uploads = app, owners, UploadIntake(app, owners, disk_cap)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, route = Request(scope, receive), scope["path"].partition(API)[2]
        asker = Owner.of(request.cookies, await logged_in_user(request))
        if route == "upload":
            return await self._uploads.take(asker, scope, receive, send)
        try:
            if route.startswith(UNUSED_ROUTES):
                raise HTTPException(404)
            if route and request.method == "POST":
                body = await _body(request)
                self._check_event(asker, body)
                receive = _replaying(body, receive)
            elif route:
                self._check_fetch(asker, request, route)
                send = _with_headers(send, "Cache-Control", ["no-store"])
            elif _starts_a_visit(request):
                # Or the Back button could show the next login this one's page, pictures and all.
                send = _with_headers(send, "Cache-Control", ["no-store"])
                send = _with_headers(send, "Set-Cookie", [] if asker.has_cookie else new_cookies())
        except HTTPException as refusal:
            return await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(scope, receive, send)

    def _check_fetch(self, asker: Owner, request: Request, route: str) -> None:
        file = route[len("file=") :] if route.startswith("file") else ""
        if file and not is_offered(file):
            raise HTTPException(403, NOT_UPLOADED)
        sessions = [request.query_params.get("session_hash", ""), route.removeprefix("heartbeat/")]
        for name in (*FOLDER_NAME.findall(route.lower()), *sessions):
            if (owner := self._owners.of(name)) and owner.shuts_out(asker):
                raise HTTPException(403, NOT_YOURS)
        if file and self._needs_a_cookie(Path(file), asker.in_session(request.headers.get(SESSION_HEADER, ""))):
            raise HTTPException(403, NO_COOKIE)

    def _needs_a_cookie(self, file: Path, asker: Owner) -> bool:
        """Where a download names neither a cookie nor a session, its URL is the key, and is soon worthless."""
        with contextlib.suppress(OSError, ValueError):  # an example, or no file: that is left to Gradio
            folder, *inside = file.relative_to(private_root()).parts
            if not (asker.secret and self._owners.of(folder) == asker):
                is_result = len(inside) > 1  # an upload lies directly in its folder
                return not (is_result and time.time() - file.stat().st_mtime < COLLECT_SECONDS)
        return False

    def _check_event(self, asker: Owner, body: bytes) -> None:
        """Search the whole event for folders, since a path may come as a file, in a text or in an event's data."""
        try:
            event = json.loads(body, parse_float=_finite, parse_constant=_finite)
            session = str(event.get("session_hash") or "")
            named = FOLDER_NAME.findall(json.dumps(event).lower())
            files = files_in_event(event)
        except (ValueError, AttributeError, RecursionError) as error:
            raise HTTPException(400, "The request is not a Gradio event in JSON.") from error
        if not all(map(is_offered, files)):
            raise _invalid("file", NOT_UPLOADED)
        asker = asker.in_session(session)
        if FOLDER_NAME.search(session):
            raise HTTPException(400, "A session may not be named like a folder.")
        own = [session, session_folder(session).name] if session else []
        if not all(self._owners.claim(name, asker) for name in own) or not all(self._may_use(n, asker) for n in named):
            raise HTTPException(403, NOT_YOURS)

    def _may_use(self, folder: str, asker: Owner) -> bool:
        """Nobody may adopt a folder that has no owner. If it is gone, the job will say that its photo was deleted."""
        if self._owners.of(folder) is None:
            return not (private_root() / folder).is_dir()
        return self._owners.claim(folder, asker)


def _starts_a_visit(request: Request) -> bool:
    """A browser starts with the page. gradio_client starts with the config, and keeps the cookies that come with it."""
    return "text/html" in request.headers.get("Accept", "") or request.url.path.endswith("/config")


def _finite(number: str) -> float:
    """Gradio would fail on rounding these, before any check of ours."""
    if not math.isfinite(value := float(number)):
        raise _invalid("number", f"A number must be finite, not {value}.")
    return value


def _invalid(what: str, why: str) -> HTTPException:
    """Return a refusal in the form whose message gradio_client shows."""
    return HTTPException(422, [{"__type__": "validate", "is_valid": False, "parameter_name": what, "message": why}])


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_EVENT_BYTES:
            raise HTTPException(413, "The request is too large. Send photos as uploads.")
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_headers(send: Send, name: str, values: list[str]) -> Send:
    async def adding(message: Message) -> None:
        if message["type"] == "http.response.start":
            for value in values:
                MutableHeaders(scope=message).append(name, value)
        await send(message)

    return adding
