import sys
import time

import pytest

from facecore import FacecoreError
from facecore.bench.measure import Stopwatch
from facecore.bench.processes import run
from facecore.bench.report import table
from facecore.bench.sizes import steepest
from facecore.evaluation.results import Figure


def test_a_figure_is_the_median_in_milliseconds_without_each_warm_up(monkeypatch):
    now, watch = [0.0], Stopwatch("12 MP")
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    for work, durations in (("Age", [60, 1, 9, 2]), ("Turn", [60, 4])):
        for seconds in watch.rounds(durations):
            now[0] += 100  # preparation
            with watch(work, most=3000):
                now[0] += seconds
    measured = [(figure.name, figure.value, figure.count, figure.met) for figure in watch.figures()]
    assert measured == [("Age, 12 MP", 2000, 3, True), ("Turn, 12 MP", 4000, 1, False)]


def test_a_peak_counts_memory_already_freed_and_none_of_the_parents():
    script = "import time; block = b'x' * {} * 10**6; time.sleep(0.3); del block; time.sleep(0.1)"
    small, large = (run(sys.executable, "-c", script.format(size))[1].megabytes for size in (0, 200))
    assert small < 40
    assert large - small == pytest.approx(200, abs=10)


def test_a_command_that_fails_gives_no_time():
    with pytest.raises(FacecoreError, match="no face here"):
        run(sys.executable, "-c", "raise SystemExit('no face here')")


def test_growth_is_that_of_the_work_that_grows_most():
    small = {"Age": Figure("", 100, 3), "Turn": Figure("", 10, 3)}
    large = {"Age": Figure("", 500, 3), "Turn": Figure("", 120, 3)}
    row = table([steepest(small, large, "1 to 10 MP")]).splitlines()[-1]
    assert row == "| Ten times the pixels, 1 to 10 MP; steepest: turn | 12 × | <= 10 | No |"
