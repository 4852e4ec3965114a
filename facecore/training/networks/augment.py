"""Make training crops look like the photos that people have: faded, grey, soft, dim, partly hidden."""

import torch
from torch import Tensor
from torch.nn import functional

from facecore.geometry import regions
from facecore.training.networks.pool import FacelessScenes, chance, uniform


def surround(rgb: Tensor, inside: Tensor, scenes: FacelessScenes) -> Tensor:
    """Fill what lies beyond the photo with black, a scene or its own edge, so that a border tells nothing."""
    count = len(rgb)
    filler = scenes.crops(count, rgb.shape[-1]) * chance(0.5, count, 1, 1, 1)
    return torch.where(inside | chance(0.25, count, 1, 1, 1), rgb, filler)


def weather(rgb: Tensor, strength: float = 1.0) -> Tensor:
    """Return crops from 0 to 255 with random light, colour, blur and noise."""
    count, side = len(rgb), rgb.shape[-1]

    def spread(deviation: float, channels: int = 1) -> Tensor:
        return torch.randn(count, channels, 1, 1) * deviation * strength

    def sometimes(share: float, most: float) -> Tensor:
        return chance(share * strength, count, 1, 1, 1) * uniform(0, most, count, 1, 1, 1)

    soft = functional.avg_pool2d(rgb, 3, 1, 1, count_include_pad=False)
    rgb = rgb.lerp(soft, sometimes(0.5, 1.8) - sometimes(0.3, 0.8))
    rgb = rgb.lerp(functional.avg_pool2d(soft, 5, 1, 2, count_include_pad=False), sometimes(0.12, 1))
    grey = 0.3 * rgb[:, :1] + 0.59 * rgb[:, 1:2] + 0.11 * rgb[:, 2:]
    rgb = grey + (rgb - grey) * spread(0.25).exp() * chance(0.82, count, 1, 1, 1)
    light = functional.interpolate(torch.randn(count, 1, 3, 3) * sometimes(0.5, 0.3), side, mode="bilinear")
    rgb = (
        rgb.clamp(1e-3, 1) ** spread(0.2).exp()
        * (light + spread(0.18) + spread(0.06, 3) * chance(0.7, count, 1, 1, 1)).exp()
    )
    rgb = rgb.clamp(0, 1).lerp(uniform(0.3, 0.9, count, 1, 1, 1), sometimes(0.3, 0.45))
    rgb = rgb + torch.randn(count, 1, side, side) * sometimes(0.4, 0.04)
    return (rgb.clamp(0, 1) * 255).contiguous(memory_format=torch.channels_last)


def _edge(distance: Tensor, places: Tensor) -> Tensor:
    """Return the cover of a shape from the distance to its outline, negative inside."""
    return (0.5 - distance / (places[:, :1, 1:2] - places[:, :1, :1]).abs()).clamp(0, 1)[:, None]


def _to_segment(places: Tensor, start: Tensor, end: Tensor) -> Tensor:
    along = ((places - start) / (end - start + 1e-6)).real.clamp(0, 1)
    return (places - start - along * (end - start)).abs()


def _point(shapes: Tensor, indices: list[int]) -> Tensor:
    return torch.view_as_complex(torch.stack([shapes[:, i, :2] for i in indices]).mean(0))[:, None, None]


def glasses(rgb: Tensor, places: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
    """Draw spectacles, a few of them dark; return the crops and how much of each pixel they cover."""
    count = len(rgb)
    left, right = (_point(shapes, pair) + 1j * uniform(0.0, 0.03, count, 1, 1) for pair in regions.FIVE_POINT_PAIRS[:2])
    right = right.real + 1j * left.imag
    half_width, half_height = (right - left).abs() * uniform(0.35, 0.48, count, 1, 1), uniform(0.07, 0.14, count, 1, 1)
    power, thickness = uniform(2, 4.5, count, 1, 1), uniform(-5.6, -3.9, count, 1, 1).exp()
    lenses, wires = [], [_to_segment(places, left + half_width - 0.03j, right - half_width - 0.03j)]
    for centre, side, temple in ((left, -1, 127), (right, 1, 356)):
        offset = places - centre - side * 0.012
        radius = ((offset.real / half_width).abs() ** power + (offset.imag / half_height).abs() ** power) ** (1 / power)
        lenses.append((radius - 1) * offset.abs() / (radius + 1e-6))
        wires.append(
            _to_segment(places, centre + side * (half_width + 0.012) - 0.04j, _point(shapes, [temple]) - 0.02j)
        )
    lens = torch.minimum(*lenses)
    frame = _edge(torch.stack([lens.abs(), *wires]).amin(0) - thickness, places)
    dark = chance(0.15, count, 1, 1, 1) * _edge(lens, places)
    rgb = rgb * (1 - dark * uniform(0.7, 0.97, count, 1, 1, 1)) + _edge(lens, places) * uniform(
        -0.03, 0.06, count, 1, 1, 1
    )
    colour = uniform(0, 0.9, count, 1, 1, 1) ** 3 + uniform(0, 0.5, count, 3, 1, 1) ** 2 * chance(0.4, count, 1, 1, 1)
    shine = functional.interpolate(uniform(0.4, 1.6, count, 1, 24, 24), rgb.shape[-1], mode="bilinear")
    return rgb.lerp(colour * shine, frame), torch.maximum(frame, dark)


def hand(rgb: Tensor, places: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
    """Draw shaded fingers in the face's own colour, reaching in from below or from the side."""
    count = len(rgb)
    cheeks = ((places - _point(shapes, [regions.NOSE_TIP])).abs() < 0.2)[:, None]
    colour = (rgb * cheeks).sum((2, 3), keepdim=True) / (cheeks.sum((2, 3), keepdim=True) + 1)
    colour = colour * uniform(0.9, 1.3, count, 1, 1, 1) * uniform(0.96, 1.04, count, 3, 1, 1)
    mottle = functional.interpolate(uniform(0.88, 1.12, count, 1, 28, 28), rgb.shape[-1], mode="bicubic")
    tip = torch.complex(uniform(-0.4, 0.4, count, 1, 1), uniform(-0.1, 0.45, count, 1, 1))
    heading = torch.polar(torch.ones(count, 1, 1), 1.57 - tip.real * 1.5 + torch.randn(count, 1, 1) * 0.6)
    radius, relief = uniform(0.04, 0.06, count, 1, 1), uniform(0.15, 0.55, count, 1, 1, 1)
    knuckles = tip + heading * uniform(0.2, 0.45, count, 1, 1)
    parts = [(knuckles + heading * 0.12, knuckles + heading * 1.2, radius * 3.8)]
    for finger in (-1.5, -0.5, 0.5, 1.5):
        across = 2j * heading * radius * finger
        end = tip + across * uniform(0.95, 1.4, count, 1, 1) + heading * uniform(0, 0.16, count, 1, 1)
        parts.append((knuckles + across, end, radius))
    cover = torch.zeros_like(rgb[:, :1])
    for start, end, width in parts:
        distance = _to_segment(places, start, end)
        part = _edge(distance - width, places)
        shadow = 1 - relief * (1 - cover) * (-(distance - width).clamp(min=0)[:, None] / 0.02).exp()
        rgb = (rgb * shadow).lerp(colour * mottle * (1 - relief * (distance / width).clamp(max=1)[:, None] ** 3), part)
        cover = torch.maximum(cover, part)
    return rgb, cover


def clutter(rgb: Tensor, places: Tensor, scenes: FacelessScenes) -> tuple[Tensor, Tensor]:
    """Lay a piece of a scene over part of the head: a hat, a cup, a microphone."""
    count = len(rgb)
    centre = torch.polar(uniform(0.2, 0.65, count, 1, 1), uniform(0, 6.28, count, 1, 1))
    reach = torch.polar(uniform(0, 0.35, count, 1, 1), uniform(0, 6.28, count, 1, 1))
    cover = _edge(_to_segment(places, centre - reach, centre + reach) - uniform(0.03, 0.2, count, 1, 1), places)
    return rgb.lerp(scenes.crops(count, rgb.shape[-1]), cover), cover


def occlude(rgb: Tensor, places: Tensor, shapes: Tensor, scenes: FacelessScenes, share: float) -> Tensor:
    """Give that share of the crops glasses, as many a hand, and as many clutter, in place. Return the cover."""
    count = max(1, int(len(rgb) * share))
    first, second, third = (slice(i * count, (i + 1) * count) for i in range(3))
    cover = torch.zeros_like(rgb[:, :1])
    rgb[first], cover[first] = glasses(rgb[first], places[first], shapes[first])
    rgb[second], cover[second] = hand(rgb[second], places[second], shapes[second])
    rgb[third], cover[third] = clutter(rgb[third], places[third], scenes)
    return cover[:, 0]
