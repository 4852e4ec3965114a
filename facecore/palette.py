"""Reduce an animation to the 256 colours of a GIF without making it flicker."""

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

COLOURS = 255  # the last is left for "unchanged since the frame before"
SAMPLED_FRAMES, SAMPLED_STEP_PX = 16, 3
# Levels added before rounding to the palette. Unlike error diffusion, this pattern stays put from frame to frame.
BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) - 8) // 2


def in_one_palette(frames: Sequence[np.ndarray]) -> list[Image.Image]:
    """Return RGB frames in one palette, so that a pixel that does not change keeps its colour."""
    chosen = frames[:: max(1, len(frames) // SAMPLED_FRAMES)]
    sample = Image.fromarray(np.vstack([frame[::SAMPLED_STEP_PX, ::SAMPLED_STEP_PX] for frame in chosen]))
    palette = sample.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2000)
    rows, columns = np.indices(frames[0].shape[:2]) % len(BAYER)
    pattern = np.dstack([BAYER[rows, columns].astype(np.int8)] * 3)
    dithered = (Image.fromarray(cv2.add(frame, pattern, dtype=cv2.CV_8U)) for frame in frames)
    return [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in dithered]
