"""Train a network by name, and export it as ONNX."""

import importlib
import io
from pathlib import Path
from types import ModuleType

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from facecore.bundle import Bundle
from facecore.errors import FacecoreError
from facecore.training.networks.loop import DEVICE


def _trainer(name: str) -> ModuleType:
    return importlib.import_module(f"facecore.training.networks.{name}")


def train_network(name: str, work: Path, bundle: Bundle, minutes: float) -> None:
    """Train until the checkpoint in the work folder has had that many minutes in all."""
    checkpoint = work / f"{name}.pt"
    if not checkpoint.exists() or torch.load(checkpoint, "cpu")["spent"] < minutes * 60:
        with torch.device(DEVICE):
            _trainer(name).train(_trainer(name).Network(), work, bundle, checkpoint, minutes)


def export_network(name: str, work: Path) -> bytes:
    if not (work / f"{name}.pt").exists():
        raise FacecoreError(f"{work} has no {name}.pt to export. Give --minutes more than 0.")
    trainer = _trainer(name)
    network = trainer.Network().eval()
    network.load_state_dict(torch.load(work / f"{name}.pt", "cpu")["network"])
    shapes = {f"input{i}": shape for i, shape in enumerate(trainer.INPUT_SHAPES)}
    examples = tuple(torch.zeros([64 if isinstance(n, str) else n for n in shape]) for shape in shapes.values())
    free = {key: {i: n for i, n in enumerate(shape) if isinstance(n, str)} for key, shape in shapes.items()}
    torch.onnx.export(
        network, examples, buffer := io.BytesIO(), input_names=list(shapes), dynamic_axes=free, dynamo=False
    )
    return stored_in_half(onnx.load_from_string(buffer.getvalue())).SerializeToString()


def stored_in_half(model: onnx.ModelProto) -> onnx.ModelProto:
    """Halve the file. The runtime folds the casts when it loads, so arithmetic stays in full precision."""
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model
