"""Takes uploads in: counts their bytes as they come, and gives each file a folder that belongs to its sender."""

import asyncio
import contextlib
import json
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from facecore.server.disk_cap import DiskCap
from facecore.server.folders import new_folder
from facecore.server.limits import ARRIVING_BYTES, UPLOAD_BYTES
from facecore.server.owners import Owner, Owners

STALLED_SECONDS = 60
MOST_REQUEST_BYTES = UPLOAD_BYTES + 2**20  # the page and the clients send one file at a time
CROWDED = "The server is taking in too much at once. Try again in a minute, or with fewer photos."


class UploadIntake:
    """Stands before Gradio's upload route."""

    def __init__(self, app: ASGIApp, owners: Owners, disk_cap: DiskCap) -> None:
        self._app, self._owners, self._disk_cap = app, owners, disk_cap
        self._arriving = 0

    async def take(self, owner: Owner, scope: Scope, receive: Receive, send: Send) -> None:
        taken = 0

        async def counting() -> Message:
            """Gradio deletes a part-written file after this exception only, and answers with its message."""
            nonlocal taken
            try:
                message = await asyncio.wait_for(receive(), STALLED_SECONDS)
            except TimeoutError:
                message = {"type": "http.disconnect"}
            if message["type"] == "http.disconnect":
                raise MultiPartException("The upload broke off. Try again.")
            taken += (size := len(message.get("body", b"")))
            self._arriving += size
            if self._arriving > ARRIVING_BYTES or taken > MOST_REQUEST_BYTES:
                raise MultiPartException(CROWDED)
            return message

        try:
            await self._app(scope, counting, self._filing(send, owner))
            await self._disk_cap.added(taken)
        finally:
            self._arriving -= taken

    def _filing(self, send: Send, owner: Owner) -> Send:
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

    def _filed(self, upload: Path, owner: Owner) -> str:
        (folder := new_folder()).mkdir()
        self._owners.claim(folder.name, owner)
        moved = upload.rename(folder / upload.name)
        with contextlib.suppress(OSError):  # the same request may hold this content under another name
            upload.parent.rmdir()
        return str(moved)
