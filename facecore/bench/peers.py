"""Two other systems, timed in turns with facecore, and the ratios to them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from facecore.bench import bounds
from facecore.bench.inputs import Inputs
from facecore.bench.library import (
    ANOTHER_AGE,
    ANOTHER_TURN,
    CHART,
    FIND,
    FIRST_TURN,
    NEW_PHOTO,
    headline,
    headline_photos,
)
from facecore.bench.measure import RUNS, NotTimed, Stopwatch
from facecore.bench.processes import run
from facecore.evaluation.results import Figure

LAYERS, CHANNELS, WINDOW_PX, THREADS = 20, 64, 512, 2  # the arithmetic of one window of FRAN's network
MESH_SCRIPT = Path(__file__).with_name("mediapipe_mesh.py")
SPEED_UPS = {
    NEW_PHOTO: bounds.NEW_PHOTO_SPEED_UP,
    ANOTHER_AGE: bounds.ANOTHER_AGE_SPEED_UP,
    FIRST_TURN: bounds.FIRST_TURN_SPEED_UP,
    ANOTHER_TURN: bounds.ANOTHER_TURN_SPEED_UP,
}


def peers(inputs: Inputs, mediapipe: Path | None) -> Iterator[Figure | NotTimed]:
    small, usual = headline_photos(inputs)
    ours, baselines, meshes = [], [], []
    for _ in range(RUNS):
        baselines.append(baseline(inputs.few))
        ours.append({figure.name: figure for figure in headline(small, usual)})
        if mediapipe:
            meshes.append(_mediapipe(mediapipe, small))
    yield _median_of(baselines)
    for name, least in SPEED_UPS.items():
        yield from speed_up([timed[name] for timed in ours], baselines, least)
    if mediapipe is None:
        yield NotTimed("MediaPipe needs an environment of its own. Name its Python with --mediapipe.")
        return
    yield _median_of(meshes)
    times = _median_ratio([timed[FIND] for timed in ours], meshes)
    yield Figure(f"{FIND}: time over MediaPipe's", times, RUNS, most=bounds.MEDIAPIPE_TIMES, unit="×")


def speed_up(ours: Sequence[Figure], baselines: Sequence[Figure], least: float) -> list[Figure]:
    """Return the time of some work and its speed over the baseline's, from runs in which the two took turns."""
    name, runs = ours[0].name, len(ours)
    return [
        Figure(f"{name}: time", _median_of(ours).value, runs, unit="ms"),
        Figure(f"{name}: speed over the baseline's", _median_ratio(baselines, ours), runs, least=least, unit="×"),
    ]


def _median_of(runs: Sequence[Figure]) -> Figure:
    return replace(runs[0], value=median(each.value for each in runs), count=len(runs))


def _median_ratio(above: Sequence[Figure], below: Sequence[Figure]) -> float:
    return median(one.value / other.value for one, other in zip(above, below, strict=True))


def convolutions(side_px: int) -> bytes:
    """Return the baseline's network. Its weights are random, and scaled so that no value underflows or overflows."""
    rng, nodes, weights = np.random.default_rng(0), [], []
    for layer in range(LAYERS):
        kernels = rng.normal(0, np.sqrt(2 / (9 * CHANNELS)), (CHANNELS, CHANNELS, 3, 3)).astype(np.float32)
        weights.append(numpy_helper.from_array(kernels, f"w{layer}"))
        nodes.append(helper.make_node("Conv", [f"x{layer}", f"w{layer}"], [f"y{layer}"], pads=[1] * 4))
        nodes.append(helper.make_node("Relu", [f"y{layer}"], [f"x{layer + 1}"]))
    shape = (1, CHANNELS, side_px, side_px)
    first, last = (helper.make_tensor_value_info(f"x{layer}", TensorProto.FLOAT, shape) for layer in (0, LAYERS))
    graph = helper.make_graph(nodes, "baseline", [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()


def baseline(count: int) -> Figure:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(convolutions(WINDOW_PX), options, providers=["CPUExecutionProvider"])
    window = np.random.default_rng(0).random((1, CHANNELS, WINDOW_PX, WINDOW_PX), np.float32)
    watch = Stopwatch(chart=CHART, series="Convolution baseline", x=NEW_PHOTO, baseline=True)
    for _ in watch.rounds(range(count + 1)):
        with watch(f"Baseline: {LAYERS} convolutions on {WINDOW_PX} px in onnxruntime"):
            session.run(None, {"x0": window})
    return watch.figures()[0]


def _mediapipe(python: Path, paths: list[Path]) -> Figure:
    answer = json.loads(run(python.absolute(), "-I", MESH_SCRIPT, *paths)[0].splitlines()[-1])
    name, times = f"MediaPipe {answer['version']}'s Face Mesh, 640 px", answer["milliseconds"]
    return Figure(name, median(times), len(times), unit="ms", chart=CHART, series="MediaPipe", x=FIND, baseline=True)
