"""The refiner: it corrects the guided prediction until a critic cannot tell it from real skin of that age.

Everything happens in the mean shape and in log RGB. No judge takes part.
"""

import copy
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from facecore.bundle import Bundle
from facecore.training.networks import loop
from facecore.training.networks.critics import AgeReader, Critic, critic_view
from facecore.training.networks.pairs import HEIGHT, WIDTH, AgePairs

INPUT_SHAPES = [(1, 3, HEIGHT, WIDTH), (1, 3)]
FULL_EFFECT_GAP = 0.1  # in the square root of age / 100; with no gap there is no change
WEIGHTS = {"change": 1.0, "tone": 3.0, "age": 5.0, "slope": 1.0}
SLOPE_EVERY = 8  # steps between the critic's gradient penalties (Karras et al. 2020)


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
        self.out = nn.Conv2d(widths[0], 12, 3, 1, 1)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.xavier_normal_(layer.weight)
        nn.init.zeros_(self.out.weight)

    def forward(self, guided: Tensor, conditions: Tensor) -> Tensor:
        style = self.style(conditions * 4 - 2)
        level = guided.mean((2, 3), keepdim=True)
        skips = [functional.leaky_relu(self.down[0]((guided - level) * 4 + (level - 4.8) * 0.5), 0.2)]
        for index, block in enumerate(self.reading):
            x = functional.leaky_relu(self.down[index + 1](skips[-1]), 0.2)
            skips.append(block(x + self.place.to(x.dtype) if index == 0 else x, style))
        x = skips.pop()
        for index in reversed(range(len(self.writing))):
            x = self.writing[index](skips[index] + functional.interpolate(self.up[index](x), scale_factor=2.0), style)
        gate = torch.tanh((conditions[:, 1] - conditions[:, 0]).abs() / FULL_EFFECT_GAP)
        return (
            functional.pixel_shuffle(self.out(functional.leaky_relu(x, 0.2)), 2).float()
            * 0.15
            * gate[:, None, None, None]
        )


def train(network: Network, work: Path, bundle: Bundle, checkpoint: Path, minutes: float) -> None:
    """`network` ends as a running average of the one that learns."""
    pairs, learner, critic, reader = AgePairs(work, bundle), copy.deepcopy(network), Critic(), AgeReader()
    parts: dict[str, nn.Module] = {"learner": learner, "critic": critic, "reader": reader}
    optimisers = {
        name: torch.optim.AdamW(
            part.to(memory_format=torch.channels_last).parameters(), 1, betas, weight_decay=decay, fused=True
        )
        for (name, part), betas, decay in zip(
            parts.items(), [(0.3, 0.99), (0.0, 0.99), (0.9, 0.99)], [0.01, 0.01, 0.1], strict=True
        )
    }
    rates = {"learner": 6e-4, "critic": 8e-4, "reader": 2e-3}
    aids = parts | {f"{name} optimiser": optimiser for name, optimiser in optimisers.items()}

    for step in loop.timed_steps(checkpoint, minutes, network, aids):
        pace = min((step.number + 1) / 100, 1, 2.1 - 2 * step.done)
        batch = pairs.draw(loop.BATCH // 4)
        real = critic_view(batch.real, batch.shared).requires_grad_(step.number % SLOPE_EVERY == 0)
        with loop.half_precision():
            change = learner(batch.guided, batch.conditions) * batch.paintable
            fake = critic_view(batch.guided + change, batch.shared)
            claim, false_claim = batch.conditions[:, 1:], batch.conditions[:, ::2]
            (fake_odds,), (real_odds, misdated_odds) = critic(fake, claim), critic(real, claim, false_claim)
            misread = (reader.train()(real.detach()) - batch.conditions[:, 1]).abs().mean()
            apparent = reader.eval()(fake)
        coarse = functional.avg_pool2d(change, 16)
        own = {
            "fool": functional.softplus(-fake_odds).mean(),
            "age": (apparent - batch.conditions[:, 1]).abs().mean() * min(1, step.done * 8),
            "change": (change.abs() * pairs.likeness).mean() + 2 * (change - change.mean(1, keepdim=True)).abs().mean(),
            "tone": coarse.square().mean() * 10 + change.mean((2, 3)).abs().mean(),
        }
        # A real face under the wrong age is a fake too, which teaches the critic what age looks like.
        gap = ((claim - false_claim)[:, :1].abs() / 0.25).clamp(max=1)
        rival = {
            "critic": functional.softplus(fake_odds).mean() + 1.3 * functional.softplus(-real_odds).mean(),
            "misdated": 0.5 * (functional.softplus(misdated_odds) * gap).mean(),
        }
        if real.requires_grad:
            (slope,) = torch.autograd.grad(real_odds.mean(1).sum(), real, create_graph=True)
            rival["slope"] = slope.square().sum((1, 2, 3)).mean() * SLOPE_EVERY
        for name, losses in {"learner": own, "critic": rival, "reader": {"misread": misread}}.items():
            optimisers[name].param_groups[0]["lr"] = rates[name] * pace * (step.rate_share if name == "learner" else 1)
            optimisers[name].zero_grad()
            total = torch.stack([WEIGHTS.get(key, 1) * loss for key, loss in losses.items()]).sum()
            total.backward(inputs=list(parts[name].parameters()), retain_graph=name == "learner")
        for optimiser in optimisers.values():
            optimiser.step()
        with torch.no_grad():
            share = max(0.002, 5 / (step.number + 5))
            torch._foreach_lerp_(list(network.parameters()), list(learner.parameters()), share)
        step.show(own | rival | {"misread": misread})
