"""Take a network's weights back out of its ONNX file, where they are rounded and batch norm is folded into them."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from facecore.errors import FacecoreError

BATCH_NORMS = nn.BatchNorm1d, nn.BatchNorm2d
MEASURED_BATCHES = 8


def load_exported(network: nn.Module, exported: bytes) -> None:
    """Make the network compute in evaluation mode what the file does. A batch norm must follow its layer directly."""
    graph = onnx.load_from_string(exported).graph
    constants, wanted = _constants(graph), network.state_dict()
    found = {key: constants[key] for key in wanted if key in constants}
    renamed = [value for name, value in constants.items() if name not in wanted]
    norm_after = {
        layer: norm
        for (layer, _), (norm, module) in pairwise(network.named_modules())
        if isinstance(module, BATCH_NORMS)
    }
    for node in graph.node:
        if node.op_type in ("Conv", "Gemm", "MatMul") and node.input[1] in constants.keys() - wanted.keys():
            weight, *bias = (constants[name] for name in node.input[1:])
            transposed = node.op_type != "Conv" and not any(a.name == "transB" and a.i for a in node.attribute)
            weight, layer = weight.T if transposed else weight, _layer_of(node.name)
            if f"{layer}.weight" not in wanted:  # a node that the optimiser fused has lost its name
                alike = [k for k, tensor in wanted.items() if k not in found and tensor.shape == weight.shape]
                layer = alike[0].removesuffix(".weight") if len(alike) == 1 else layer
            found[f"{layer}.weight"] = weight
            if (norm := norm_after.get(layer)) and f"{norm}.weight" not in found:
                ones, eps = np.ones(len(weight)), network.get_submodule(norm).eps
                folded = {"weight": ones, "bias": sum(bias), "running_mean": 0 * ones, "running_var": ones - eps}
                found |= {f"{norm}.{key}": value for key, value in folded.items()} | {f"{layer}.bias": 0 * ones}
            elif bias:
                found[f"{layer}.bias"] = bias[0]
    for key, tensor in wanted.items():
        if tensor.is_floating_point():
            # A tensor that the exporter renamed is known by its shape.
            values = [found[key]] if key in found else [value for value in renamed if value.shape == tensor.shape]
            if [np.shape(value) for value in values] != [tensor.shape]:
                raise FacecoreError(
                    f"The bundle's network has other layers: nothing in it fits {key}. Train it afresh."
                )
            tensor.copy_(torch.tensor(values[0]))


def _constants(graph: onnx.GraphProto) -> dict[str, np.ndarray]:
    """Return the stored tensors as floats, by the names under which the layers read them."""
    values = {tensor.name: numpy_helper.to_array(tensor).astype(np.float32) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in ("Cast", "Identity") and node.input[0] in values:
            values[node.output[0]] = values[node.input[0]]
        elif node.op_type == "DequantizeLinear" and node.input[0] in values:
            axis = next((attribute.i for attribute in node.attribute if attribute.name == "axis"), 1)
            steps, scale, zero = (values[name] for name in node.input)
            along = [-1 if i == axis else 1 for i in range(steps.ndim)]
            values[node.output[0]] = (steps - zero.reshape(along)) * scale.reshape(along)
    layer_inputs = {
        name for node in graph.node if node.op_type not in ("Cast", "DequantizeLinear") for name in node.input
    }
    return {name: value for name, value in values.items() if name in layer_inputs}


def _layer_of(node_name: str) -> str:
    """Turn `/backbone/stages.0/stages.0.1/Conv` into `backbone.stages.0.1`."""
    scopes = pairwise(node_name.split("/")[1:])
    return ".".join(outer for outer, inner in scopes if not inner.startswith(f"{outer}."))


@torch.no_grad()
def unfold_batch_norms(network: nn.Module, run_batch: Callable[[], object]) -> None:
    """Give each batch norm the statistics of what reaches it, with a scale and shift that undo them.

    The network then computes in training mode what it did in evaluation mode, but for the noise of a batch.
    """
    moments: dict[nn.Module, list[Tensor]] = {}

    def measure(norm: nn.Module, inputs: tuple[Tensor]) -> None:
        channels = inputs[0].transpose(0, 1).flatten(1).double()
        moments.setdefault(norm, []).append(torch.stack([channels.mean(1), channels.square().mean(1)]))

    hooks = [m.register_forward_pre_hook(measure) for m in network.modules() if isinstance(m, BATCH_NORMS)]
    network.eval()
    for _ in range(MEASURED_BATCHES):
        run_batch()
    network.train()
    for hook in hooks:
        hook.remove()
    for norm, batches in moments.items():
        mean, square = torch.stack(batches).mean(0)
        variance, gain = square - mean**2, norm.weight / (norm.running_var + norm.eps).sqrt()
        norm.bias += gain * (mean - norm.running_mean)
        norm.weight.copy_(gain * (variance + norm.eps).sqrt())
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)
