"""The finisher: it corrects redrawn skin until a critic cannot tell it from real skin of that age.

It changes only the brightness, since whatever colour it adds shows as a stain. No judge takes part.
"""

import copy
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.aging.skin.shading import SHADE_TINT
from facecore.bundle import Bundle
from facecore.training.networks import loop
from facecore.training.networks.critics import Critic, Features, Readers
from facecore.training.networks.pairs import HEIGHT, WIDTH, AgePairs

INPUT_SHAPES = [(1, 3, HEIGHT, WIDTH), (1, 3)]
FULL_EFFECT_GAP = 0.1  # in the square root of age / 100; with no gap there is no change
WEIGHTS = {"fool": 2.0, "age": 5.0, "stranger": 3.5, "change": 1.0, "tone": 16.0, "blotch": 150.0, "grid": 15.0}
RATES = {"learner": 4e-4, "critic": 1.5e-3}
ALIKE_ENOUGH = 0.88
MEASURED_BATCHES = 30


class Block(nn.Module):
    """A residual block whose channels the two ages scale and shift."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Conv2d(width, width, 3, 1, 1), nn.Conv2d(width, width, 3, 1, 1)
        self.style = nn.Linear(96, 2 * width)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.style(style)[..., None, None].chunk(2, 1)
        return x + self.second(functional.leaky_relu(torch.addcmul(shift, self.first(x), 1 + scale), 0.2))


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [32, 56, 96, 128]
        self.style = nn.Sequential(nn.Linear(3, 96), nn.SiLU(), nn.Linear(96, 96), nn.SiLU())
        self.place = nn.Parameter(torch.randn(1, widths[1], HEIGHT // 4, WIDTH // 4) * 0.05)
        self.down = nn.ModuleList(nn.Conv2d(a, b, 4, 2, 1) for a, b in pairwise([3, *widths]))
        self.reading = nn.ModuleList(Block(width) for width in widths[1:])
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.writing = nn.ModuleList(Block(width) for width in widths[:-1])
        self.out = nn.Conv2d(widths[0], 4, 3, 1, 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.xavier_normal_(layer.weight)
        nn.init.zeros_(self.out.weight)

    def forward(self, redrawn: Tensor, conditions: Tensor) -> Tensor:
        style = self.style(conditions * 4 - 2)
        level = redrawn.mean((2, 3), keepdim=True)
        skips = [functional.leaky_relu(self.down[0]((redrawn - level) * 4 + (level - 4.8) * 0.5), 0.2)]
        for index, block in enumerate(self.reading):
            x = functional.leaky_relu(self.down[index + 1](skips[-1]), 0.2)
            skips.append(block(x + self.place.to(x.dtype) if index == 0 else x, style))
        x = skips.pop()
        for index in reversed(range(len(self.writing))):
            x = self.writing[index](skips[index] + functional.interpolate(self.up[index](x), scale_factor=2.0), style)
        gate = torch.tanh(((conditions[:, 1] - conditions[:, 0]) / FULL_EFFECT_GAP) ** 2)
        return (
            functional.pixel_shuffle(self.out(functional.leaky_relu(x, 0.2)), 2).float()
            * 0.15
            * gate[:, None, None, None]
        )


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    """`network` ends as a running average of the one that learns."""
    pairs, learner, critic = AgePairs(work, bundle), copy.deepcopy(network), Critic()
    features = Features(readers := Readers(bundle))
    parts: dict[str, nn.Module] = {"learner": learner, "critic": critic}
    optimisers = {
        name: torch.optim.AdamW(part.to(memory_format=torch.channels_last).parameters(), 1, (0.3, 0.99), fused=True)
        for name, part in parts.items()
    }
    aids = parts | {f"{name} optimiser": optimiser for name, optimiser in optimisers.items()}
    count = loop.BATCH // 8
    for batch in (pairs.draw(count) for _ in range(MEASURED_BATCHES)):
        critic.measure(features(batch.real, batch.shared))

    for step in loop.timed_steps(checkpoint, minutes, network, aids):
        batch = pairs.draw(count)
        claim, false_claim = batch.conditions[:, 1:], batch.conditions[:, ::2]
        with loop.half_precision():
            grey = learner(batch.uncovered, batch.conditions) * batch.paintable
            finished = batch.redrawn + grey * torch.tensor(SHADE_TINT)[:, None, None]
            # Seen always from one side, it would stamp every face with the marks that its readers happen to count.
            finished, real, before, shared = (
                x.flip(3) if step.number % 2 else x for x in (finished, batch.real, batch.own, batch.shared)
            )
            fake_odds = critic(features(finished, shared), claim)
            real_odds = critic(features(real, shared), claim, false_claim)
            apparent, likeness = readers.root_age(finished), readers.likeness(finished, before)
        own = {
            "fool": _mean(functional.softplus(-odds) for odds in fake_odds),
            "age": (apparent - claim[:, 0]).abs().mean(),
            "stranger": (ALIKE_ENOUGH - likeness).relu().mean(),
            "change": (grey.abs() * pairs.likeness).mean(),
            "tone": functional.avg_pool2d(grey, 16, 4).abs().mean(),
            "grid": sum(grey.diff(n=3, dim=axis).abs().mean() for axis in (2, 3)) / torch.tensor(8),
            "blotch": torch.stack([_blotchiness(grey, pairs.plain, step_px) for step_px in (2, 4)]).sum(),
        }
        # A real face under the wrong age is a fake too, which teaches the critic what age looks like.
        gap = ((claim - false_claim)[:, :1].abs() / 0.25).clamp(max=1)
        rival = {
            "fake": _mean(map(functional.softplus, fake_odds)),
            "real": 1.3 * _mean(functional.softplus(-odds[:, 0]) for odds in real_odds),
            "misdated": 0.3 * _mean(functional.softplus(odds[:, 1]) * gap for odds in real_odds),
        }
        pace = min((step.number + 1) / 50, 1, 2.1 - 2 * step.done)
        for name, losses in {"learner": own, "critic": rival}.items():
            optimisers[name].param_groups[0]["lr"] = RATES[name] * pace
            optimisers[name].zero_grad()
            total = torch.stack([WEIGHTS.get(key, 1) * loss for key, loss in losses.items()]).sum()
            total.backward(inputs=list(parts[name].parameters()), retain_graph=name == "learner")
        for optimiser in optimisers.values():
            optimiser.step()
        with torch.no_grad():
            share = max(0.005, 5 / (step.number + 5))
            torch._foreach_lerp_(list(network.parameters()), list(learner.parameters()), share)
        step.show(own | rival)


def _blotchiness(grey: Tensor, zone: Tensor, step_px: int) -> Tensor:
    """Return how much of a change is curved both ways over a few steps. A crease is curved one way only."""
    smooth, zone = (
        functional.avg_pool2d(functional.avg_pool2d(x, 2 * step_px, step_px), 3, 1, 1) for x in (grey, zone)
    )
    middle, corners = smooth[..., 2:-2, 2:-2], smooth[..., 4:, :] - smooth[..., :-4, :]
    xx = smooth[..., 2:-2, 4:] + smooth[..., 2:-2, :-4] - 2 * middle
    yy = smooth[..., 4:, 2:-2] + smooth[..., :-4, 2:-2] - 2 * middle
    xy = (corners[..., 4:] - corners[..., :-4]) / 4
    least = ((xx + yy).abs() / 2 - (((xx - yy) / 2) ** 2 + xy**2 + 1e-9).sqrt()).relu()
    return (least * zone[..., 2:-2, 2:-2]).mean()


def _mean(heads: Iterable[Tensor]) -> Tensor:
    return torch.stack([losses.mean() for losses in heads]).mean()
