"""facecore as a process of its own: a command that runs to its end, or the app on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil

from facecore.bench.measure import PeakMemory
from facecore.errors import FacecoreError

FACECORE = [sys.executable, "-uc", "from facecore.cli import main; main()"]  # what the installed command runs
QUIET_PERCENT, QUIET_SECONDS, MOST_QUIET_CHECKS = 10, 0.2, 100


def run(*command: object) -> tuple[str, PeakMemory]:
    """Return what a command printed, and its memory. One that fails has no time worth reporting."""
    words = list(map(str, command))
    with (
        subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process,
        PeakMemory(process.pid) as peak,
    ):
        printed, complaints = process.communicate()
    if process.returncode:
        raise FacecoreError(f"A timed command failed. {complaints.strip()[-500:]}")
    return printed, peak


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process

    def wait_until_quiet(self) -> None:
        for _ in range(MOST_QUIET_CHECKS):
            if self.process.cpu_percent(QUIET_SECONDS) < QUIET_PERCENT:
                return
        raise FacecoreError("The app never came to rest, so its times would mean nothing.")


@contextmanager
def own_server() -> Iterator[Server]:
    """Start the app on a free port of loopback, offline, whatever the environment asks of `facecore serve`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*FACECORE, "serve", "--host=127.0.0.1", f"--port={port}"]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"GRADIO_TEMP_DIR": folder, "GRADIO_SHARE": "False", "HF_HUB_OFFLINE": "1", "FACECORE_AUTH": ""}
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not any("Running on" in line for line in server.stdout or ()):
                    raise FacecoreError("The app did not start.")
                yield Server(f"http://127.0.0.1:{port}/", psutil.Process(server.pid))
            finally:
                server.terminate()
                server.communicate()
