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
from facecore.training.networks.checkpoint import Checkpoint
from facecore.training.networks.loop import DEVICE
from facecore.training.networks.warm_start import load_exported

EXAMPLE_SIDES: dict[int | str, int] = {"height": 64, "width": 64, "quarter_height": 16, "quarter_width": 16}


def _trainer(name: str) -> ModuleType:
    return importlib.import_module(f"facecore.training.networks.{name}")


def train_network(name: str, work: Path, bundle: Bundle, minutes: float, fine_tune: bool = False) -> None:
    """Train until the work folder's checkpoint has had that many minutes. To fine-tune, a new one is the bundle's."""
    checkpoint = work / f"{name}.pt"
    with torch.device(DEVICE):
        network = _trainer(name).Network()
        if fine_tune and not checkpoint.exists():
            load_exported(network, bundle.read(f"{name}.onnx"))
            Checkpoint(network.state_dict(), fine_tuning=True).write(checkpoint)
        saved = Checkpoint.restore(checkpoint, network)  # now, as a trainer may copy the network before it starts
        if saved.spent < minutes * 60:
            _trainer(name).train(network, work, bundle, checkpoint, minutes)


def export_network(name: str, work: Path) -> bytes:
    if not (work / f"{name}.pt").exists():
        raise FacecoreError(f"{work} has no {name}.pt to export. Give --minutes more than 0.")
    trainer = _trainer(name)
    Checkpoint.restore(work / f"{name}.pt", network := trainer.Network())
    return exported(network, trainer.INPUT_SHAPES)


def exported(network: torch.nn.Module, input_shapes: list[tuple[int | str, ...]]) -> bytes:
    """Return the network as ONNX. A side that is given by name may have any length."""
    shapes = {f"input{i}": shape for i, shape in enumerate(input_shapes)}
    examples = tuple(torch.zeros([EXAMPLE_SIDES.get(n, n) for n in shape]) for shape in shapes.values())
    free = {key: {i: n for i, n in enumerate(shape) if isinstance(n, str)} for key, shape in shapes.items()}
    torch.onnx.export(
        network.eval(), examples, buffer := io.BytesIO(), input_names=list(shapes), dynamic_axes=free, dynamo=False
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
