"""Put the networks' convolutions in 8-bit integers, which a CPU runs two to three times as fast."""

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime import quantization

from facecore.aging.ager import study_with
from facecore.aging.options import SLIDER_AGE_RANGE, Options
from facecore.bundle import Bundle
from facecore.face.finder import faces_in
from facecore.photo import load_photo
from facecore.recognition.interface import Sample
from facecore.recognition.network import embed
from facecore.training import datasets
from facecore.training.networks.build import stored_in_half

Inputs = list[np.ndarray]

CALIBRATION_SETS = ["helen", "lfw", "fairface", "london", "officials"]
PHOTOS_PER_SET = 24
_BODY = {"op_types_to_quantize": ["Conv", "Add", "Relu", "Resize", "Gemm"]}
# The skin networks' rounding ends up in the picture, so their finest layers and sums stay in floats. Rare peaks clip.
_SKIN = {
    "op_types_to_quantize": ["Conv"],
    "extra_options": {"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
}
# Per network: the quantiser's settings, and how the names of the layers to round begin. Heads stay in floats.
PLANS: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
    "detector": (_BODY, ("/backbone", "/top_down")),
    "landmarks": (_BODY, ("/backbone", "/hidden/hidden.0", "MatMulBnFusion")),
    "attributes": (_BODY, ("/backbone", "/head/head.0")),
    "parser": (
        {"op_types_to_quantize": [*_BODY["op_types_to_quantize"], "MaxPool"]},
        ("/backbone", "/sides", "/top_down", "/fine_hint", "/coarse_hint", "/edges", "/Add"),
    ),
    **dict.fromkeys(["renderer", "finisher"], (_SKIN, ("/reading", "/writing.2", "/writing.1"))),
    "recogniser": (_BODY, tuple(f"/blocks/blocks.{block}/" for block in range(15))),
}


class _Watched(Bundle):
    """A bundle that keeps what each network was asked."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.asked: dict[str, list[Inputs]] = defaultdict(list)

    def run(self, name: str, *inputs: np.ndarray) -> list[np.ndarray]:
        self.asked[name].append([np.ascontiguousarray(x, np.float32) for x in inputs])
        return super().run(name, *inputs)


class _Reader:
    def __init__(self, names: list[str], calls: list[Inputs]) -> None:
        self._feeds = (dict(zip(names, inputs, strict=True)) for inputs in calls)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._feeds, None)


def calibration_inputs(data: Path, bundle: Bundle) -> dict[str, list[Inputs]]:
    """Return what each network sees while training photos are found, aged and recognised."""
    watched, random = _Watched(bundle.folder), np.random.default_rng(0)
    records = [record for name in CALIBRATION_SETS for record in _some(getattr(datasets, name)(data), random)]
    for index in random.permutation(len(records)):
        for face in faces_in(load_photo(data / records[index].file), watched)[:1]:
            study_with(face, random.uniform(*SLIDER_AGE_RANGE), Options(), watched)
            embed(Sample.of(face), watched)
    return watched.asked


def quantised(name: str, network: bytes, calls: list[Inputs]) -> bytes:
    settings, rounded = PLANS[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        path.write_bytes(network)
        quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
        graph = onnx.load(path).graph
        quantization.quantize_static(
            path,
            path,
            _Reader([slot.name for slot in graph.input], calls),
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # with 8-bit weights, sums overflow on x86 processors without VNNI
            nodes_to_exclude=[node.name for node in graph.node if not node.name.startswith(rounded)],
            **settings,
        )
        return stored_in_half(onnx.load(path)).SerializeToString()


def _some(records: list[datasets.Record], random: np.random.Generator) -> list[datasets.Record]:
    return [records[index] for index in random.choice(len(records), PHOTOS_PER_SET)]
