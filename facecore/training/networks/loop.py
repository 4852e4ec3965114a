"""One training loop for every network: timed, resumable, on a GPU where there is one."""

import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from tqdm import tqdm

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH = 256 if DEVICE == "cuda" else 64
CHECKPOINT_EVERY_S = 60
WARM_UP = 0.03

Losses = Callable[[float], dict[str, Tensor]]  # from the share of training done to named losses, which are summed


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16)


def sitting(checkpoint: Path, minutes: float, network: nn.Module, aids: dict[str, Any]) -> Iterator[tuple[float, tqdm]]:
    """Yield the share done until the time is spent, saving as it goes. Aids are not kept once training ends."""
    spent = 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, DEVICE)
        network.load_state_dict(saved["network"])
        spent = saved["spent"]
        for key, state in saved["aids"].items():
            aids[key].load_state_dict(state)
    torch.manual_seed(int(spent))
    torch.backends.cudnn.benchmark = True
    start, saved_at, total = time.monotonic() - spent, spent, minutes * 60
    with tqdm(desc=checkpoint.stem, total=round(total), unit="s", mininterval=10) as bar:
        while spent < total:
            yield spent / total, bar
            spent = time.monotonic() - start
            bar.update(min(int(spent), bar.total) - bar.n)
            if spent >= min(total, saved_at + CHECKPOINT_EVERY_S):
                states = {key: aid.state_dict() for key, aid in aids.items() if spent < total}
                torch.save(
                    {"network": network.state_dict(), "aids": states, "spent": spent}, checkpoint.with_suffix(".part")
                )
                checkpoint.with_suffix(".part").replace(checkpoint)
                saved_at = spent


def fit(network: nn.Module, losses: Losses, checkpoint: Path, minutes: float, rate: float, decay: float) -> None:
    network.to(memory_format=torch.channels_last)
    weights, others = ([p for p in network.parameters() if (p.ndim > 1) == wide] for wide in (True, False))
    optimiser = torch.optim.AdamW(
        [{"params": weights, "weight_decay": decay}, {"params": others, "weight_decay": 0}],
        betas=(0.9, 0.98),
        fused=True,
    )
    for step, (done, bar) in enumerate(sitting(checkpoint, minutes, network, {"optimiser": optimiser})):
        for group in optimiser.param_groups:
            group["lr"] = rate * min(done / WARM_UP, (step + 1) / 50, 1) * (1 + math.cos(math.pi * done)) / 2
        named = losses(done)
        optimiser.zero_grad()
        torch.stack(list(named.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        if step % 100 == 0:
            bar.set_postfix({"step": step} | {name: loss.item() for name, loss in named.items()}, refresh=False)
