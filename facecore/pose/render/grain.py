"""Give stretched skin and hair back the fine detail that stretching thins out."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.face.parts import Part
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, luminance, ramp, resized, spread
from facecore.geometry.warp import pixel_places
from facecore.pose.render.canvas import MID_GREY, Canvas, fine_weight, in_pieces
from facecore.pose.render.flow import Flow
from facecore.pose.render.relief import Relief

GRAIN_SIZE = 0.005  # face heights
DENSITIES = (0.8, 0.25)  # source pixels for each pixel of the view, over which the grain comes in
CELL_WH = (2, 4)  # coarse pixels; each cell takes an unstretched piece, and is tall as strands of hair are


@dataclass(frozen=True)
class Grain:
    levels: np.ndarray  # about MID_GREY
    where: np.ndarray  # coarse

    @classmethod
    def of(cls, canvas: Canvas, relief: Relief) -> "Grain":
        skin, hair = (
            grown(ramp(canvas.chance(*parts), 0.6, 0.9), -1)
            for parts in ((Part.SKIN, Part.NECK, Part.BEARD), (Part.HAIR, Part.HEADWEAR))
        )
        where = skin * (1 - grown(canvas.from_grid(relief.features), 1)) + hair
        grey = luminance(canvas.rgb)
        smooth = blur(grey, max(0.7, GRAIN_SIZE * canvas.face_px))
        # Twice the usual contrast at most, or a mole or a stray hair would be repeated.
        usual = blur(resized(cv2.absdiff(grey, smooth), where.shape).astype(np.float32), 3.0)
        most = resized(cv2.convertScaleAbs((2 * usual + 1) * where), grey.shape)
        lighter, darker = (cv2.min(cv2.subtract(*pair), most) for pair in ((grey, smooth), (smooth, grey)))
        return cls(cv2.addWeighted(lighter, 1, darker, -1, MID_GREY), where)

    def scattered(self, weight: np.ndarray) -> np.ndarray:
        """Return grain all over the picture, in pieces from places of great coarse weight."""
        places = pixel_places(weight.shape) * (len(self.levels) / len(weight))
        cells, sources = places[:: CELL_WH[1], :: CELL_WH[0]], places[weight >= 0.8 * weight.max()]
        chosen = np.random.default_rng(0).choice(sources, cells.shape[:2])
        return in_pieces(self.levels, chosen - cells, Box.whole(self.levels.shape))

    def add_to(self, picture: np.ndarray, flow: Flow) -> None:
        step = len(picture) / len(self.where)
        across, down = (cv2.Sobel(flow.coarse, -1, *axis, scale=1 / 8 / step) for axis in ((1, 0), (0, 1)))
        density = np.abs((1 + across[..., 0]) * (1 + down[..., 1]) - across[..., 1] * down[..., 0])
        weight = fine_weight(ramp(density, *DENSITIES) * flow.carry(self.where), picture.shape)
        box = Box.holding(weight > 48)
        counts = np.array(self.where.shape[::-1]) // CELL_WH + 1
        cells = cv2.resize(flow.coarse, counts, interpolation=cv2.INTER_NEAREST_EXACT)
        jitter = np.random.default_rng(0).uniform(-1, 1, cells.shape) * step * np.square(CELL_WH) / 8
        grain = in_pieces(self.levels, cells + jitter, box)
        part, share = picture[box.slices], weight[box.slices]
        grain = cv2.addWeighted(cv2.multiply(grain, share, scale=1 / 255), 1, share, -MID_GREY / 255, MID_GREY)
        cv2.addWeighted(part, 1, spread(grain), 1, -MID_GREY, part)
