"""Two other systems, timed in the same run, and facecore's ratios to them."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from facecore.bench import goals
from facecore.bench.inputs import Inputs
from facecore.bench.library import (
    ANOTHER_AGE,
    ANOTHER_TURN,
    CHART,
    FIND,
    FIRST_TURN,
    NEW_PHOTO,
    finder_photos,
    headline,
)
from facecore.bench.measure import NotTimed, Stopwatch
from facecore.bench.processes import run
from facecore.evaluation.results import Figure

LAYERS, CHANNELS, WINDOW_PX, THREADS = 20, 64, 512, 2  # the arithmetic of one window of FRAN's network
MESH_SCRIPT = Path(__file__).with_name("mediapipe_mesh.py")
SPEED_UPS = {
    NEW_PHOTO: goals.NEW_PHOTO_SPEED_UP,
    ANOTHER_AGE: goals.ANOTHER_AGE_SPEED_UP,
    FIRST_TURN: goals.FIRST_TURN_SPEED_UP,
    ANOTHER_TURN: goals.ANOTHER_TURN_SPEED_UP,
}


def peers(inputs: Inputs, mediapipe: Path | None) -> Iterator[Figure | NotTimed]:
    ours = {figure.name: figure for figure in headline(inputs)}
    yield (convolved := baseline(inputs.few))
    for name, least in SPEED_UPS.items():
        speed_up = convolved.value / ours[name].value
        yield Figure(f"{name}: speed over the baseline's", speed_up, ours[name].count, least=least, unit="×")
    if mediapipe is None:
        yield NotTimed("MediaPipe needs an environment of its own. Name its Python with --mediapipe.")
        return
    yield (mesh := _mediapipe(mediapipe, finder_photos(inputs)))
    times = ours[FIND].value / mesh.value
    yield Figure(f"{FIND}: time over MediaPipe's", times, mesh.count, most=goals.MEDIAPIPE_TIMES, unit="×")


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
