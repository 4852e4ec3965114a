"""Every training picture in one tensor, so that random crops are drawn where the network runs."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from facecore.bundle import Bundle
from facecore.geometry.align import Window
from facecore.geometry.mesh import Mesh
from facecore.training.packing import split_files

LEVELS = 3  # each half the size of the last, so that small faces are not aliased
VALIDATION_SCENES = 8  # one training scene in this many is held back, to choose the face threshold on


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape)


def chance(share: float, *shape: int) -> Tensor:
    return torch.rand(shape) < share


def pixel_grid(side_px: int) -> Tensor:
    steps = torch.arange(side_px, dtype=torch.float32)
    return torch.complex(*torch.meshgrid(steps, steps, indexing="xy"))


def _pyramid(picture: np.ndarray) -> list[np.ndarray]:
    rgb = cv2.imdecode(picture, cv2.IMREAD_COLOR_RGB)
    assert rgb is not None
    levels = [cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)]  # four bytes, so that a pixel is fetched as one number
    for _ in range(LEVELS - 1):
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels


class Pictures:
    def __init__(self, files: list[np.ndarray]) -> None:
        with ThreadPoolExecutor(4) as threads:
            levels = [level for pyramid in threads.map(_pyramid, files) for level in pyramid]
        self.size_wh = torch.tensor([level.shape[1::-1] for level in levels])
        self.start = self.size_wh.prod(1).cumsum(0) - self.size_wh.prod(1)
        self.pixels = torch.as_tensor(np.concatenate([level.ravel() for level in levels]).view(np.int32))

    def sample(self, index: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        """Return RGB from 0 to 1, and whether each place (x + iy) is inside its picture."""
        step = (places[:, 0, 1] - places[:, 0, 0]).abs()
        level = (step.log2() + 0.4).floor().clamp(0, LEVELS - 1)
        entry = (index * LEVELS + level.long())[:, None, None]
        places = (places + (0.5 + 0.5j)) / 2 ** level[:, None, None] - (0.5 + 0.5j)
        width, height = self.size_wh[entry].unbind(-1)
        x, y = places.real.clamp(min=0).minimum(width - 1.001), places.imag.clamp(min=0).minimum(height - 1.001)
        inside = ((x - places.real).abs() < 0.6) & ((y - places.imag).abs() < 0.6)
        corner = self.start[entry] + y.long() * width + x.long()
        a, b, c, d = (self.pixels[corner + o][..., None].view(torch.uint8) for o in (0, 1, width, width + 1))
        right, down = x.frac()[..., None], y.frac()[..., None]
        rgb = (
            a[..., :3]
            .float()
            .lerp(b[..., :3].float(), right)
            .lerp(c[..., :3].float().lerp(d[..., :3].float(), right), down)
        )
        return rgb.permute(0, 3, 1, 2) / 255, inside[:, None]


class FacelessScenes:
    """Pictures without faces: backgrounds, occluders and things that a detector might fall for."""

    def __init__(self, work: Path) -> None:
        columns = dict(np.load(work / "samples" / "scenes.npz"))
        self.pictures = Pictures(split_files(columns, "pictures"))
        self.trainable = torch.tensor([i for i in range(len(columns["pictures_ends"])) if i % VALIDATION_SCENES])
        self.lures = torch.as_tensor(columns["lures"][columns["lures"][:, 0] % VALIDATION_SCENES > 0]).float()

    def crops(self, count: int, side_px: int, lure_px: Tensor | None = None) -> Tensor:
        """Return random crops; with `lure_px`, six in ten centre on something face-like, shown at that size."""
        index = self.trainable[torch.randint(len(self.trainable), (count,))]
        centre = torch.view_as_complex(self.pictures.size_wh[index * LEVELS] * uniform(0.2, 0.8, count, 2))
        step = uniform(3.7, 5.9, count).exp() / side_px
        if lure_px is not None:
            lure = self.lures[torch.multinomial(self.lures[:, 4] ** 2 * self.lures[:, 3].sqrt(), count, True)]
            use = chance(0.6, count)
            index = torch.where(use, lure[:, 0].long(), index)
            shift = torch.randn(count, dtype=torch.cfloat) * 0.12 * lure[:, 3]
            centre = torch.where(use, torch.complex(lure[:, 1], lure[:, 2]) + shift, centre)
            step = torch.where(use, lure[:, 3] / lure_px * uniform(0.7, 1.3, count), step)
        axis = torch.polar(
            step, torch.where(chance(0.3, count), uniform(-3.14, 3.14, count), torch.randn(count) * 0.25)
        )
        grid = mirrored(pixel_grid(side_px)[None] - side_px * (0.5 + 0.5j), chance(0.5, count))
        return self.pictures.sample(index, centre[:, None, None] + axis[:, None, None] * grid)[0]


def mirrored(places: Tensor, flip: Tensor) -> Tensor:
    return torch.where(flip.view(-1, *[1] * (places.ndim - 1)), -places.conj(), places)


class LabelledFaces:
    """The labelled faces of the named sets; each set's weight is how often one of its faces is drawn."""

    def __init__(self, work: Path, bundle: Bundle, weights: dict[str, float]) -> None:
        sets = [dict(np.load(work / "samples" / f"{name}.npz")) for name in weights]

        def column(parts: list[np.ndarray], dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.as_tensor(np.concatenate(parts)).to(dtype)

        self.origin, self.axis = (column([s[key] for s in sets], torch.cfloat) for key in ("origin", "axis"))
        self.meshed, self.alone, self.ages, self.female = (
            column([s[key] for s in sets]) for key in ("meshed", "alone", "ages", "female")
        )
        shapes = [s["shape_mean"] + s["shape_weights"].astype(np.float32) @ s["shape_modes"] for s in sets]
        self.shapes = column(shapes).unflatten(1, (-1, 3))
        self.weight = column([np.full(len(s["axis"]), w) for s, w in zip(sets, weights.values(), strict=True)])
        self.mirror = torch.as_tensor(bundle.model("mesh", Mesh).mirror)
        self.pictures = Pictures([file for s in sets for file in split_files(s, "pictures")])

    def sample(self, index: Tensor, places: Tensor, flip: Tensor) -> tuple[Tensor, Tensor]:
        """Like `Pictures.sample`, with places in face heights."""
        return self.pictures.sample(
            index, self.origin[index, None, None] + self.axis[index, None, None] * mirrored(places, flip)
        )

    def shape(self, index: Tensor, flip: Tensor) -> Tensor:
        shapes = self.shapes[index]
        twins = shapes[:, self.mirror]
        twins[..., 0] *= -1
        return torch.where(flip[:, None, None], twins, shapes)


def jittered(window: Window, amount: Tensor) -> tuple[Tensor, Tensor]:
    """Return the origin and axis, in face heights, of windows placed as badly as a detector would at amount 1."""
    count = len(amount)
    zoom, turn = (torch.randn(2, count) * amount).clamp(-2.5, 2.5)
    change = torch.polar((zoom * 0.11).exp(), turn * 0.2)
    shift = torch.randn(count, dtype=torch.cfloat) * 0.09 * amount
    return change * window.frame.origin + shift, change * window.frame.axis


def window_places(origin: Tensor, axis: Tensor, side_px: int) -> Tensor:
    return origin[:, None, None] + axis[:, None, None] * pixel_grid(side_px)
