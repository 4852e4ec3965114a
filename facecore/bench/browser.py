"""The page in headless Chromium: from a visitor's act to the new picture, decoded and in a frame."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Locator, Page, Playwright, sync_playwright

from facecore.bench import bounds
from facecore.bench.inputs import PHONE, USUAL, Inputs
from facecore.bench.measure import RUNS, NotTimed, PeakMemory, Stopwatch
from facecore.bench.processes import Server, own_server
from facecore.evaluation.results import Figure

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update"]
CHART = "In the browser"
PATIENCE_MS, POLL_MS = 120_000, 100  # polling faster would take time from the server
DRAG_STEPS, DRAG_STEP_MS = 10, 30
# Shares of a slider's track. A click lands at the first; a drag goes on from there to the second.
MOVES = {"age": ((0.6, 0.9), (0.7, 0.5)), "pose": ((0.06, 0.6), (0.85, 0.4))}  # never on the opening angle
SWEEP_SECONDS = 1.5
# What a long drag takes hold of, and the shares of its width between which it goes.
SWEEPS = {"age": ("#age-target input[type=range]", 0.21, 0.97), "pose": ("#pose-result", 0.65, 0.35)}
SLIDERS = {"age": "Target age", "pose": "Yaw: left or right"}


def chromium_path(playwright: Playwright) -> str | None:
    names = (os.environ.get("FACECORE_TEST_BROWSER", ""), *BROWSER_NAMES, playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, names)), None)


def browser(inputs: Inputs) -> Iterator[Figure | NotTimed]:
    with sync_playwright() as playwright:
        if (path := chromium_path(playwright)) is None:
            yield NotTimed("There is no Chromium. Put one on PATH, or run `playwright install chromium`.")
            return
        with closing(playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS)) as chromium:
            watch = Stopwatch(chart=CHART, most=bounds.START_TO_PAGE)
            for _ in range(inputs.few):
                # The watch closes first, so that stopping the server is not timed.
                with closing(blank_page(chromium)) as page, ExitStack() as stack, watch("App start to page"):
                    open_app(page, stack.enter_context(own_server()))
            yield from watch.figures()
            with own_server() as server, PeakMemory(server.process.pid) as peak:
                for name in ("age", "pose", "gallery"):
                    with closing(blank_page(chromium)) as page:
                        open_app(page, server)
                        yield from _visit(Tab(page, server, name), inputs)
            yield peak.figure(f"the app, through these visits with {PHONE.name}")


def blank_page(chromium: Browser) -> Page:
    page = chromium.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(PATIENCE_MS)
    page.add_init_script(path=Path(__file__).with_suffix(".js"))
    return page


def open_app(page: Page, server: Server) -> None:
    page.goto(server.url)
    page.wait_for_function("document.querySelector('#age-examples img')?.naturalWidth", polling=POLL_MS / 4)


@dataclass(frozen=True)
class Tab:
    """An upload or a slide returns the milliseconds until the last picture that it caused."""

    page: Page
    server: Server
    name: str

    def upload(self, path: Path) -> float:
        slot = self.page.locator(f"#{self.name}-photo")
        if (clear := slot.get_by_role("button", name="Remove Image")).count():
            clear.click()
        self.server.wait_until_quiet()
        slot.locator("input[type=file]").set_input_files(path)
        return self._wait()

    def slide(self, start: float, end: float | None = None) -> float:
        """Click the slider at a share of its track, or drag it from there to another."""
        slider = self.page.get_by_label(f"range slider for {SLIDERS[self.name]}", exact=True)
        left, y, width = _track(slider)
        self.page.mouse.move(left + start * width, y)
        self.page.mouse.down()
        for share in () if end is None else np.linspace(start, end, DRAG_STEPS):
            self.page.wait_for_timeout(DRAG_STEP_MS)
            self.page.mouse.move(left + share * width, y)
        self.page.mouse.up()
        value = slider.input_value()
        words = f"{value} on the right" if self.name == "age" else f"Facing {value.lstrip('-')}°"
        shown = f"words => document.querySelector('#{self.name}-caption').textContent.includes(words)"
        self.page.wait_for_function(shown, arg=words, polling=POLL_MS)
        return self._wait()

    def sweep(self, *, back: bool = False) -> float:
        """Drag the age or the head at an even speed, and return the new pictures a second that the screen showed."""
        handle, *shares = SWEEPS[self.name]
        left, y, width = _track(self.page.locator(handle))
        first, last = (left + share * width for share in (reversed(shares) if back else shares))
        self.page.mouse.move(first, y)
        self.page.mouse.down()
        self.page.evaluate("tab => bench.count(tab)", self.name)
        start = time.perf_counter()
        while (done := (time.perf_counter() - start) / SWEEP_SECONDS) < 1:
            self.page.mouse.move(first + done * (last - first), y)  # returns once the page has taken it
        self.page.mouse.move(last, y)
        self.page.mouse.up()
        rate = self.page.evaluate("bench.rate")
        self.server.wait_until_quiet()
        return rate

    def _wait(self) -> float:
        waited = f"bench.drawn['{self.name}-result'] - bench.acted"
        loaded = f"[...document.querySelectorAll('#{self.name}-result img')].every((image) => image.complete)"
        self.page.wait_for_function(f"{waited} > 0 && {loaded}", polling=POLL_MS)
        self.server.wait_until_quiet()  # a picture that is still on its way is the one that counts
        return self.page.evaluate(waited)


def _track(element: Locator) -> tuple[float, float, float]:
    """Return the left end, the height on the screen and the length of the line across an element's middle."""
    element.scroll_into_view_if_needed()
    return element.evaluate("s => (b => [b.x, b.y + b.height / 2, b.width])(s.getBoundingClientRect())")


def _visit(tab: Tab, inputs: Inputs) -> Iterator[Figure]:
    title = tab.name.title()
    tab.page.get_by_role("tab", name=title).click()
    if tab.name == "gallery":
        tab.page.get_by_role("button", name="Load the demo").click()
        tab.page.locator(".rankings").wait_for()
    for shot in (USUAL, PHONE) if tab.name == "age" else (PHONE,):
        watch = Stopwatch(shot.name, chart=CHART)
        most = bounds.SLIDER if shot == PHONE and tab.name == "age" else None
        for path in watch.rounds(inputs.photos(shot, inputs.few)):
            watch.add(f"{title} tab: upload to result", tab.upload(path))
            for start, end in MOVES.get(tab.name, ()):
                watch.add(f"{title} tab: slider clicked to new picture", tab.slide(start), most=most)
                watch.add(f"{title} tab: slider dragged and released to last picture", tab.slide(start, end), most=most)
        yield from watch.figures()
    if tab.name in SWEEPS:
        yield from _dragging(tab, inputs)


def _dragging(tab: Tab, inputs: Inputs) -> list[Figure]:
    watch = Stopwatch(USUAL.name, unit="/s", least=bounds.DRAGGED_PICTURES)
    work = f"Pictures a second while the {'age' if tab.name == 'age' else 'head'} is dragged"
    for path in watch.rounds(inputs.photos(USUAL, RUNS)):
        tab.upload(path)
        watch.add(f"{work}: first drag", tab.sweep())
        watch.add(f"{work}: next drag", tab.sweep(back=True))
    return watch.figures()
