"""What stands between a request and Gradio, which would serve any upload to anyone and fetch any public URL."""

import contextlib
import json
import math
import secrets
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from gradio.utils import get_upload_folder, is_in_or_equal
from gradio_client.utils import is_file_obj, is_http_url_like, traverse
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facecore.bundle import ASSETS
from facecore.ui.folders import FOLDER_NAME, new_folder, session_folder
from facecore.ui.owners import COOKIE, Owner, Owners

API = "/gradio_api/"
MOST_EVENT_BYTES = 4 * 2**20  # ten times the fullest sketch
# These would fetch a URL, copy a session's pictures to disk, and take a video.
UNUSED_ROUTES = ("proxy=", "deep_link", "process_recording")
NOT_YOURS = "That belongs to another visitor. Reload the page, and add your own photo."
NOT_UPLOADED = "Upload the photo itself. This server fetches no URL, and reads no file that was not uploaded."


class Gate:
    def __init__(self, app: ASGIApp, owners: Owners) -> None:
        self._app, self._owners = app, owners

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, route = Request(scope, receive), scope["path"].partition(API)[2]
        try:
            if route.startswith(UNUSED_ROUTES):
                raise HTTPException(404)
            if route == "upload":
                send = self._filing_uploads(send, Owner.of(request))
            elif route and request.method == "POST":
                body = await _body(request)
                self._check_event(request, body)
                receive = _replaying(body, receive)
            elif route:
                self._check_fetch(request, route)
                send = _with_header(send, "Cache-Control", "no-store")
            elif COOKIE not in request.cookies and "text/html" in request.headers.get("Accept", ""):
                cookie = f"{COOKIE}={secrets.token_hex(16)}; Path=/; HttpOnly; SameSite=Lax"
                send = _with_header(send, "Set-Cookie", cookie)
        except HTTPException as refusal:
            return await JSONResponse({"detail": refusal.detail}, refusal.status_code)(scope, receive, send)
        except ClientDisconnect:
            return None
        return await self._app(scope, receive, send)

    def _check_fetch(self, request: Request, route: str) -> None:
        if route.startswith("file") and is_http_url_like(route[len("file=") :]):
            raise HTTPException(403, NOT_UPLOADED)
        names = [*FOLDER_NAME.findall(route.lower()), request.query_params.get("session_hash", "")]
        if not all(self._owners.may_fetch(name, Owner.of(request)) for name in names):
            raise HTTPException(403, NOT_YOURS)

    def _check_event(self, request: Request, body: bytes) -> None:
        """Search the whole event for folders, since a path may come as a file, in a text or in an event's data."""
        try:
            event = json.loads(body, parse_float=_finite, parse_constant=_finite)
            session = str(event.get("session_hash") or "")
            names = FOLDER_NAME.findall(json.dumps(event).lower())
            names += [session, session_folder(session).name] if session else []
            traverse(event, _check_uploaded, is_file_obj)
        except (ValueError, AttributeError, RecursionError) as error:
            raise HTTPException(400, "The request is not a Gradio event in JSON.") from error
        if not all(self._owners.claim(name, Owner.of(request, session)) for name in names):
            raise HTTPException(403, NOT_YOURS)

    def _filing_uploads(self, send: Send, owner: Owner | None) -> Send:
        """Gradio names an upload after its content, so two visitors with one photo would share a file."""
        start: Message = {}

        async def filing(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 200:
                return start.update(message)
            if start:
                paths = json.loads(message["body"])
                moved = {path: self._filed(Path(path), owner) for path in set(paths)}
                message = {**message, "body": json.dumps([moved[path] for path in paths]).encode()}
                MutableHeaders(scope=start)["Content-Length"] = str(len(message["body"]))
                await send(start)
            return await send(message)

        return filing

    def _filed(self, upload: Path, owner: Owner | None) -> str:
        (folder := new_folder()).mkdir()
        self._owners.claim(folder.name, owner)
        moved = upload.rename(folder / upload.name)
        with contextlib.suppress(OSError):  # the same request may hold this content under another name
            upload.parent.rmdir()
        return str(moved)


def _check_uploaded(file: dict[str, Any]) -> None:
    path = file["path"]
    if is_http_url_like(path) or not any(is_in_or_equal(path, folder) for folder in (get_upload_folder(), ASSETS)):
        raise _invalid("file", NOT_UPLOADED)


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


def _with_header(send: Send, name: str, value: str) -> Send:
    async def adding(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).append(name, value)
        await send(message)

    return adding
