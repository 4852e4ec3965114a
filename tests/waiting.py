"""Tests wait for a condition, never for a time, so that a slow machine only makes them slow."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

PATIENCE_SECONDS = 120  # only a failing test waits this long


def until(condition, pause=time.sleep):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            pytest.fail("The expected state never came.")
        pause(0.05)


def run(coroutine):
    """Playwright may hold this thread's event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, coroutine).result()
