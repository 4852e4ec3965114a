"""One training loop for every network: timed, resumable, on a GPU where there is one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

from facecore.training.networks.checkpoint import Checkpoint
from facecore.training.networks.warm_start import unfold_batch_norms

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH = 256 if DEVICE == "cuda" else 64
CHECKPOINT_EVERY_S = 60
WARM_UP = 0.03
FINE_TUNING_RATE_SHARE = 0.05  # a rate that suits random weights would undo trained ones

Losses = Callable[[float], dict[str, Tensor]]  # from the share of training done to named losses, which are summed


@dataclass(frozen=True)
class Step:
    number: int  # since this run began
    done: float  # share of the training time
    fine_tuning: bool
    bar: tqdm

    @property
    def rate_share(self) -> float:
        return FINE_TUNING_RATE_SHARE if self.fine_tuning else 1

    def show(self, losses: dict[str, Tensor]) -> None:
        if self.number % 100 == 0:
            self.bar.set_postfix({"step": self.number} | {k: loss.item() for k, loss in losses.items()}, refresh=False)


def half_precision() -> torch.autocast:
    """Only where the hardware has it: other CPUs emulate bfloat16, many times more slowly than they run float32."""
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda" or torch.cpu._is_avx512_bf16_supported())


def timed_steps(checkpoint: Path, minutes: float, network: nn.Module, aids: dict[str, Any]) -> Iterator[Step]:
    """Resume from the checkpoint, and yield steps until the time is spent, saving as it goes."""
    saved = Checkpoint.restore(checkpoint, network)
    for key, state in saved.aids.items():
        aids[key].load_state_dict(state)
    spent = saved_at = saved.spent
    torch.manual_seed(int(spent))
    torch.backends.cudnn.benchmark = True
    start, total, numbers = monotonic() - spent, minutes * 60, count()
    with tqdm(desc=checkpoint.stem, total=round(total), unit="s", mininterval=10) as bar:
        while spent < total:
            yield Step(next(numbers), spent / total, saved.fine_tuning, bar)
            spent = monotonic() - start
            bar.update(min(int(spent), bar.total) - bar.n)
            if spent >= min(total, saved_at + CHECKPOINT_EVERY_S):
                states = {key: aid.state_dict() for key, aid in aids.items() if spent < total}
                Checkpoint(network.state_dict(), states, spent, saved.fine_tuning).write(checkpoint)
                saved_at = spent


def _as_matrix(kernels: Tensor) -> Tensor:
    return kernels.permute(0, 2, 3, 1).view(len(kernels), -1)


def fit(
    network: nn.Module,
    losses: Losses,
    checkpoint: Path,
    minutes: float,
    rate: float,
    decay: float,
    orthogonal: bool = False,
) -> None:
    """With `orthogonal`, full convolutions take Muon's steps (Jordan et al. 2024): dearer than Adam's, but fewer."""
    network.to(memory_format=torch.channels_last)
    full = (m.weight for m in network.modules() if orthogonal and isinstance(m, nn.Conv2d) and m.groups == 1)
    matrices = {kernels: _as_matrix(kernels.detach()) for kernels in full}  # each shares its kernels' memory
    rest = [p for p in network.parameters() if p not in matrices]
    weights, others = ([p for p in rest if (p.ndim > 1) == wide] for wide in (True, False))
    groups = [{"params": weights, "weight_decay": decay}, {"params": others, "weight_decay": 0}]
    optimisers: dict[str, torch.optim.Optimizer] = {
        "optimiser": torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    }
    if matrices:
        optimisers["muon"] = torch.optim.Muon(matrices.values(), weight_decay=decay, adjust_lr_fn="match_rms_adamw")
    for step in timed_steps(checkpoint, minutes, network, optimisers):
        if step.fine_tuning and step.done == 0:
            unfold_batch_norms(network, lambda: losses(0))
        pace = min(step.done / WARM_UP, (step.number + 1) / 50, 1) * (1 + math.cos(math.pi * step.done)) / 2
        named = losses(step.done)
        network.zero_grad()
        torch.stack(list(named.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for kernels, matrix in matrices.items():
            matrix.grad = None if kernels.grad is None else _as_matrix(kernels.grad)
        for optimiser in optimisers.values():
            for group in optimiser.param_groups:
                group["lr"] = rate * step.rate_share * pace
            optimiser.step()
        step.show(named)
