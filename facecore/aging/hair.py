"""Grey the hair, or give it its colour back, keeping its strands."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.render import Canvas
from facecore.geometry.filters import blur, local_mean, log_levels, luminance, ramp, resized, times
from facecore.geometry.warp import look_up, pixel_places


def matte(head: Head) -> tuple[np.ndarray, np.ndarray]:
    """Return how much of each pixel is hair, and the colour of that hair with what is behind it taken out."""
    chance, unit = head.masks.hair, head.face_px / 100
    small_hw = head.field[1].covered.shape
    rgb, rough, step = resized(head.rgb, small_hw), resized(chance, small_hw), head.field[0].scale
    wide = blur(rough, 2.5 * unit / step)
    front = local_mean(rgb, ramp(rough, 0.7, 1.0) * ramp(wide, 0.45, 0.9), 2 * unit / step)
    behind = local_mean(rgb, ramp(rough, 0.2, 0.0) * ramp(wide, 0.4, 0.08), 2 * unit / step)
    gap = front - behind
    contrast = _sum(gap * gap)
    axis = times(gap, 1 / (contrast + 1))
    by_colour = np.clip(_sum(head.rgb * resized(axis, chance.shape)) - resized(_sum(behind * axis), chance.shape), 0, 1)
    trust = resized(ramp(contrast, 20**2, 70**2) * ramp(wide, 0.97, 0.8), chance.shape)
    alpha = chance + trust * (ramp(by_colour, -0.1, 1.05) * resized(ramp(wide, 0.02, 0.25), chance.shape) - chance)
    own = head.rgb + times(resized(gap, chance.shape), 1 - alpha)
    front = resized(front, chance.shape)
    return alpha, np.maximum(front + times(own - front, alpha * alpha), 0)


def _sum(rgb: np.ndarray) -> np.ndarray:
    return cv2.transform(rgb, np.ones((1, 3)))


def strands(head: Head, weight: np.ndarray) -> np.ndarray:
    """Return unit noise combed along the hair (line integral convolution), since dark hair shows few strands itself."""
    unit, levels = head.face_px / 100, blur(head.log_luminance, 0.7)
    across, down = cv2.Sobel(levels, cv2.CV_32F, 1, 0), cv2.Sobel(levels, cv2.CV_32F, 0, 1)
    small_hw = head.field[1].covered.shape
    tensor = times(cv2.merge([across * across - down * down, 2 * across * down]), weight / (across * across + down * down + 0.02))
    tensor = blur(resized(tensor, small_hw), 2.5 * unit / head.field[0].scale)
    # Where nothing shows, hair is taken to fall round the head.
    outward = head.field_places.real + 0.35j * np.minimum(head.field_places.imag + 0.3, 0) + 1e-6
    doubled = tensor[..., 0] + 1j * tensor[..., 1] + 0.02 * (outward / abs(outward) * head.frame.axis / head.face_px) ** 2
    doubled = resized(cv2.merge([doubled.real.astype(np.float32), doubled.imag.astype(np.float32)]), levels.shape)
    sine, cosine = cv2.polarToCart(None, cv2.phase(*cv2.split(doubled)) / 2)[::-1]
    along, places = cv2.merge([-sine, cosine]), pixel_places(levels.shape)
    noise = np.random.default_rng(0).standard_normal(levels.shape, np.float32)
    for reach in (0.25, 0.5, 1.0, 1.7):
        step = along * max(reach * unit, 0.5)
        noise = noise + look_up(noise, places + step) + look_up(noise, places - step)
    noise -= 0.8 * blur(noise, 1.0 * unit)
    return noise / (np.sqrt(np.average(noise**2, weights=weight + 1e-6)) + 1e-6)


@dataclass(frozen=True)
class Hair:
    """The change that would turn all the hair grey, and how soon each pixel's turn comes."""

    to_grey: np.ndarray
    lateness: np.ndarray  # 0 to 1
    contrast: np.ndarray

    @classmethod
    def of(cls, head: Head) -> "Hair":
        alpha, own = matte(head)
        unit, core = head.face_px / 100, alpha**3 + 1e-6
        levels = log_levels(luminance(own))
        base = local_mean(levels, core, 2.5 * unit)
        usual = float(np.average(levels, weights=core))
        fine = levels - base
        spread = float(np.sqrt(np.average(fine**2, weights=core)))
        fine *= np.clip(0.17 / (spread + 1e-3), 0.6, 1.6)
        combed = strands(head, core)
        white = np.clip(max(np.quantile(luminance(head.levels[::4, ::4]), 0.98) * 0.9, head.texture.skin_colour(head.atlas).max() * 1.1), 60, 235)
        level = max(0.62 * white, np.exp(usual) - 12)
        grey = cv2.exp(0.55 * (base - usual) + 0.5 * np.tanh(2 * fine) + 0.07 * combed) * level
        grey = 255 * np.tanh((grey / 255) ** 3) ** (1 / 3)
        target = cv2.merge([grey * 1.02, grey * 0.995, grey * 0.965])
        temples = resized(np.exp(-(np.abs(np.abs(head.field_places.real) - 0.42) ** 2 + (head.field_places.imag + 0.2) ** 2) / 0.06).astype(np.float32), alpha.shape)
        lateness = 0.5 - 0.1 * combed - 0.7 * fine - 0.25 * temples
        return cls(times(target - own, alpha), lateness, alpha * np.clip(level / np.exp(usual) * 0.6 - 1, 0, 1.5))

    def grey(self, canvas: Canvas, amount: float) -> None:
        share = np.clip(amount + (0.5 - self.lateness) * 2.6 * amount * (1.15 - min(amount, 1)), 0, 1)
        canvas.rgb += times(self.to_grey, share)
        canvas.contrast += self.contrast * share
