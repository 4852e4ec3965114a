"""A network in training, as the work folder keeps it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from facecore.files import written_whole


@dataclass(frozen=True)
class Checkpoint:
    network: dict[str, Tensor]
    aids: dict[str, Any] = field(default_factory=dict)  # the states of optimisers and critics, until training ends
    spent: float = 0.0  # seconds
    fine_tuning: bool = False  # it started from a bundle's weights

    @classmethod
    def restore(cls, path: Path, network: nn.Module) -> "Checkpoint":
        """Load the saved weights into the network. With no file, training starts from the network as it is."""
        saved = cls(**torch.load(path, "cpu")) if path.exists() else cls(network.state_dict())
        network.load_state_dict(saved.network)
        return saved

    def write(self, path: Path) -> None:
        with written_whole(path) as file:
            torch.save(vars(self), file)
