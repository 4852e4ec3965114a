"""The command line. Each time is a whole process's, Python's own start included."""

import os
import sys
import time
from collections.abc import Iterator

from facecore.bench import bounds
from facecore.bench.galleries import PEOPLE, crowd
from facecore.bench.inputs import LARGEST, PHONE, USUAL, Inputs, Shot
from facecore.bench.library import FIRST_AGE, FIRST_YAW, GROUP_SIZES, GROUP_YEARS
from facecore.bench.measure import Stopwatch
from facecore.bench.processes import FACECORE, run
from facecore.evaluation.results import Figure

CHART = "Whole processes"


def command(inputs: Inputs) -> Iterator[Figure]:
    yield from _imports(inputs)
    age = ["--to", FIRST_AGE]
    yield from _on_photos(inputs, USUAL, "age", age, most=bounds.AGE_COMMAND)
    yield from _on_photos(inputs, PHONE, "age", age)
    yield from _on_photos(inputs, LARGEST, "age", age, most_megabytes=bounds.PEAK_MEMORY)
    yield from _on_photos(inputs, Shot.group(GROUP_SIZES[-1]), "age", ["--years", GROUP_YEARS])
    yield from _on_photos(inputs, USUAL, "turn", ["--yaw", FIRST_YAW])
    yield from _folder(inputs)
    for people in (PEOPLE[0], PEOPLE[-1]):
        yield from _gallery(inputs, people)


def _imports(inputs: Inputs) -> list[Figure]:
    watch = Stopwatch(chart=CHART)
    for _ in watch.rounds(range(inputs.few + 1)):
        with watch("import facecore", most=bounds.IMPORT):
            run(sys.executable, "-c", "import facecore")
        with watch("from facecore import find_faces, reage"):  # the package imports nothing until a name is used
            run(sys.executable, "-c", "from facecore import find_faces, reage")
        with watch("facecore --help"):
            run(*FACECORE, "--help")
    return watch.figures()


def _on_photos(
    inputs: Inputs, shot: Shot, verb: str, options: list, most: float | None = None, most_megabytes: float | None = None
) -> list[Figure]:
    watch, out, peaks = Stopwatch(shot.name, chart=CHART), inputs.new_folder(), []
    for path in inputs.photos(shot, inputs.few)[1:]:  # a new process has nothing to warm
        with watch(f"facecore {verb}", most=most):
            peaks.append(run(*FACECORE, verb, path, *options, "-o", out)[1])
    highest = max(peaks, key=lambda peak: peak.megabytes)
    return [*watch.figures(), highest.figure(f"facecore {verb}, {shot.name}", most_megabytes)]


def _folder(inputs: Inputs) -> Iterator[Figure]:
    paths = inputs.photos(USUAL, 3 * inputs.repeats - 1)
    case = f"facecore age, a folder of {len(paths)} at {USUAL.name}"
    start, before = time.perf_counter(), os.times()
    _, peak = run(*FACECORE, "age", paths[0].parent, "--to", FIRST_AGE, "-o", inputs.new_folder())
    seconds, after = time.perf_counter() - start, os.times()
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    yield Figure(f"{case}, per photo", 1000 * seconds / len(paths), len(paths), unit="ms")
    yield Figure(f"{case}, cores in use", busy / seconds, 1)
    yield peak.figure(case)


def _gallery(inputs: Inputs, people: int) -> list[Figure]:
    watch, file = Stopwatch(f"{people:,} people", chart=CHART), inputs.new_folder() / "crowd.gallery"
    crowd(inputs.faces, people).save(file)
    for path in inputs.photos(USUAL, inputs.few)[1:]:
        with watch("facecore gallery identify"):
            run(*FACECORE, "gallery", "identify", file, path)
        with watch("facecore gallery add"):
            run(*FACECORE, "gallery", "add", file, path, "--name", "Person 0")
    return watch.figures()
