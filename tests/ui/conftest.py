import os

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from facecore.bench.browser import OFFLINE_FLAGS, chromium_path
from tests.server.visits import is_idle
from tests.ui.explorer import Explorer
from tests.ui.visitor import PATIENCE_MS, face_in, until_loaded
from tests.waiting import until

BROWSER_FLAGS = [*OFFLINE_FLAGS, "--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory, astronaut):
    """Chromium, with the astronaut in front of its camera."""
    camera = tmp_path_factory.mktemp("camera") / "astronaut.mjpeg"
    Image.fromarray(astronaut[:384]).save(camera, "JPEG", quality=95)
    with sync_playwright() as playwright:
        if (executable := chromium_path(playwright)) is None:
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop("No Chromium: put one on PATH, or run `playwright install chromium`.")
        expect.set_options(timeout=PATIENCE_MS)
        flags = [*BROWSER_FLAGS, f"--use-file-for-fake-video-capture={camera}"]
        yield playwright.chromium.launch(executable_path=executable, args=flags)


@pytest.fixture
def open_page(browser, server):
    """Opens the app as a new visitor. The test fails if a page throws, or asks any other server for anything."""
    contexts, faults = [], []
    server.photo_cache.shrink(0, sparing=set())  # earlier tests' clients never close a tab

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(**device):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **device}))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.route(lambda url: not url.startswith(server.url), refuse)
        page.goto(server.url)
        until_loaded(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    until(lambda: is_idle(server))  # or its last job could write a file during the next test
    assert faults == []


@pytest.fixture(scope="module")
def photos(example_paths):
    return {path.stem[2:]: path.read_bytes() for path in example_paths}


@pytest.fixture
def start(open_page, photos):
    def start(name, **device):
        visitor = Explorer(open_page(**device))
        visitor.upload(photos[name])
        expect(visitor.results).to_have_count(2)
        return visitor, face_in(photos[name])

    return start
