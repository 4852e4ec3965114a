"""The instruments: a stopwatch that gives medians, and a watch on another process's memory."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeVar

import psutil
from joblib.externals.loky import ProcessPoolExecutor  # unlike the standard one, it does not rerun the main script

from facecore.evaluation.results import Figure

Item = TypeVar("Item")
RUNS = 3  # behind a ratio, so that one calm or busy minute cannot set it
SAMPLE_SECONDS = 0.005  # too short for a process to touch and free more than a few megabytes


@dataclass(frozen=True)
class NotTimed:
    """Takes the place of figures whose tool is missing."""

    advice: str

    def __str__(self) -> str:
        return f"NOT TIMED: {self.advice}"


class Stopwatch:
    """`with watch("Work"):` takes one sample. Keywords, there or here, are fields of the work's `Figure`."""

    def __init__(self, case: str = "", **fields: Any) -> None:
        self._case, self._fields = case, fields
        self._samples: dict[str, tuple[list[float], dict[str, Any]]] = {}

    def rounds(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield each item. The first is a warm-up: what is timed during it is dropped."""
        before = {work: (list(samples), fields) for work, (samples, fields) in self._samples.items()}
        for index, item in enumerate(items):
            yield item
            if index == 0:
                self._samples = before

    @contextmanager
    def __call__(self, work: str, **fields: Any) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.add(work, 1000 * (time.perf_counter() - start), **fields)

    def add(self, work: str, value: float, **fields: Any) -> None:
        self._samples.setdefault(work, ([], fields))[0].append(value)

    def figures(self) -> list[Figure]:
        """Return the medians. On a chart each work is a line if the case has an `x`, and a bar if not."""
        figures = []
        for work, (samples, own) in self._samples.items():
            name, fields = f"{work}, {self._case}" if self._case else work, {"unit": "ms", **self._fields, **own}
            if fields.get("chart"):
                fields = ({"series": work} if "x" in fields else {"series": "facecore", "x": name}) | fields
            figures.append(Figure(name, median(samples), len(samples), **fields))
        return figures


class PeakMemory:
    """The most resident memory of a process within a `with` block.

    It is sampled from outside: on Linux the system's own high-water mark starts at the parent's.
    """

    def __init__(self, pid: int) -> None:
        self.megabytes, self._process = 0.0, psutil.Process(pid)
        self._over, self._sampler = threading.Event(), threading.Thread(target=self._sample)

    def __enter__(self) -> "PeakMemory":
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._sampler.join()

    def figure(self, case: str, most: float | None = None) -> Figure:
        return Figure(f"Peak memory, {case}", self.megabytes, 1, most=most, unit="MB")

    def _sample(self) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                self.megabytes = max(self.megabytes, self._process.memory_info().rss / 1e6)
                if self._over.wait(SAMPLE_SECONDS):
                    return


def in_fresh_process(
    case: str, work: Callable[..., list[Figure]], *arguments: Any, most_megabytes: float | None = None
) -> list[Figure]:
    """Return the figures of some work, and then its peak memory, which nothing earlier has raised."""
    with ProcessPoolExecutor(1) as worker:
        with PeakMemory(worker.submit(os.getpid).result()) as peak:
            figures = worker.submit(work, *arguments).result()
        return [*figures, peak.figure(case, most_megabytes)]
