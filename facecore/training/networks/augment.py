"""Make training crops look like the photos that people have: faded, grey, soft, dim, partly hidden."""

import torch
from torch import Tensor
from torch.nn import functional

from facecore.geometry import regions
from facecore.training.networks.pool import FacelessScenes, chance, uniform

MASK_JAW = [132, 58, 172, 150, 176, 152, 400, 379, 397, 288, 361]
MASK_SIDES = [(234, 93, 132), (454, 323, 361)]  # points before each ear: high, middle and low
MASK_RGB = [(0.92, 0.92, 0.94), (0.07, 0.07, 0.08), (0.58, 0.76, 0.9), (0.55, 0.78, 0.74), (0.3, 0.3, 0.33)]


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


def _mask_outline(places: Tensor, shapes: Tensor) -> Tensor:
    """Return the distance to a mouth mask's outline: a hull round nose, cheeks and jaw that dips under the eyes."""
    count = len(places)
    nose = _point(shapes, [regions.NOSE_TIP])
    forward = (nose - _point(shapes, [side[0] for side in MASK_SIDES])).real * uniform(0, 0.35, count, 1, 1)
    neck = chance(0.12, count, 1, 1) * 0.4 + uniform(0, 0.1, count, 1, 1)  # a scarf goes on down
    height, pinch = uniform(0, 1, count, 1, 1), 1 - chance(0.3, count, 1, 1) * uniform(0, 0.3, count, 1, 1)
    sides = [_point(shapes, [high]) * height + _point(shapes, [low]) * (1 - height) for high, _, low in MASK_SIDES]
    rim = torch.cat([*sides, *(_point(shapes, [index]) for index in MASK_JAW)], 1)
    rim = nose + (rim - nose).real * pinch + 1j * ((rim - nose).imag + neck * (rim.imag > 0.3))
    top = nose + (_point(shapes, [regions.NOSE_BRIDGE]) - nose) * uniform(0.3, 0.95, count, 1, 1)
    cheeks = [_point(shapes, [index]) + 1j * uniform(0, 0.1, count, 1, 1) for index in (118, 347)]
    corners = torch.cat([rim, top, *cheeks, nose + forward, _point(shapes, [17]) + forward], 1)
    headings = torch.polar(torch.ones(16), torch.arange(16) * torch.pi / 8)
    reach = (corners * headings.conj()).real.amax(1) + uniform(0, 0.04, count, 1)
    distance = (torch.view_as_real(places) @ torch.view_as_real(headings).T - reach[:, None, None]).amax(-1)
    dip = uniform(0.06, 0.15, count, 1, 1)
    for eye in regions.FIVE_POINT_PAIRS[:2]:
        distance = torch.maximum(distance, 0.2 + dip - (places - _point(shapes, eye) + 0.2j).abs())
    return distance


def mouth_mask(rgb: Tensor, places: Tensor, shapes: Tensor, scenes: FacelessScenes) -> tuple[Tensor, Tensor]:
    """Draw a surgical mask, a printed cloth or a respirator, with its straps."""
    count, side = len(rgb), rgb.shape[-1]

    def sometimes(share: float, most: float) -> Tensor:
        return chance(share, count, 1, 1) * uniform(0, most, count, 1, 1)

    def noise(channels: int, cells: int) -> Tensor:
        return functional.interpolate(torch.randn(count, channels, cells, cells), side, mode="bilinear")

    distance, offset = _mask_outline(places, shapes), places - _point(shapes, [regions.NOSE_TIP])
    usual = torch.tensor(MASK_RGB)[torch.randint(len(MASK_RGB), (count,)), :, None, None]
    colour = torch.where(chance(0.7, count, 1, 1, 1), usual, uniform(0, 1, count, 3, 1, 1))
    spots = (noise(3, int(uniform(12, 48, 1))) * 6 - 3).sigmoid()
    printed = torch.where(chance(0.5, count, 1, 1, 1), scenes.crops(count, side), colour.lerp(spots, spots[:, :1]))
    cloth = torch.where(chance(0.3, count, 1, 1, 1), printed, colour)
    valve = (offset - torch.complex(uniform(-0.3, 0.3, count, 1, 1), uniform(0.1, 0.25, count, 1, 1))).abs()
    cloth = cloth.lerp(uniform(0, 1, count, 1, 1, 1), _edge(valve + 0.02 - sometimes(0.3, 0.14), places))
    pleats = ((offset.imag + offset.real**2 * uniform(-0.6, 1, count, 1, 1)) * uniform(6, 16, count, 1, 1)) % 1
    shade = (
        (pleats - 0.5) * sometimes(0.5, 0.4)
        + (offset.real * 30).tanh() * sometimes(0.5, 0.2) * torch.randn(count, 1, 1).sign()
        - (distance.clamp(max=0) / 0.08).exp() * sometimes(0.7, 0.45)
        - offset.imag * sometimes(0.7, 0.8)
        + noise(1, 9)[:, 0] * sometimes(0.8, 0.12)
    )[:, None]
    cloth = (cloth + 0.05) * shade.exp() * uniform(0.6, 1.05, count, 1, 1, 1) - 0.03
    straps = [
        _to_segment(places, _point(shapes, [start]), _point(shapes, [middle]) * 1.2 - lift)
        for high, middle, low in MASK_SIDES
        for start, lift in ((high, 0.15j), (low, 0))
    ]
    cover = _edge(torch.minimum(distance, torch.stack(straps).amin(0) - uniform(0, 0.012, count, 1, 1)), places)
    return rgb.lerp(cloth.clamp(0, 1), cover), cover


def occlude(rgb: Tensor, places: Tensor, shapes: Tensor, scenes: FacelessScenes, share: float) -> Tensor:
    """Give that share of the crops each of glasses, a hand, clutter and a mouth mask, in place. Return the cover."""
    count = max(1, int(len(rgb) * share))
    first, second, third, fourth = (slice(i * count, (i + 1) * count) for i in range(4))
    cover = torch.zeros_like(rgb[:, :1])
    rgb[first], cover[first] = glasses(rgb[first], places[first], shapes[first])
    rgb[second], cover[second] = hand(rgb[second], places[second], shapes[second])
    rgb[third], cover[third] = clutter(rgb[third], places[third], scenes)
    rgb[fourth], cover[fourth] = mouth_mask(rgb[fourth], places[fourth], shapes[fourth], scenes)
    return cover[:, 0]
