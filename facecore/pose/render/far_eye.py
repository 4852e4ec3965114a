"""Keep the eye that a photo turns away from coming out wider than the other.

The bridge of the nose hides the skin beside that eye, and its lashes and lens stand out past the face's edge. A smooth
depth knows neither, and spreads the stretch of the hidden skin and of the temple over the eye.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.geometry import regions
from facecore.geometry.filters import ramp
from facecore.pose.head import Head
from facecore.pose.render.grid import GRID_FACE_PX, X, Y

# Lengths are face heights. All were set on the training photos of HELEN and CIPLAB.
WIDEST = 0.96  # of its width in a symmetric face; the mesh draws a far eye narrower than it is
# Sines of the mesh's yaw between which the bound comes in: for any turn, and for a WIDE one, by `Head.opened`.
TURNED, SLIGHTLY_TURNED, WIDE = (0.17, 0.27), (0.05, 0.15), (0.35, 0.55)
LASHES = 0.04  # past the outer corner
BROW_EASE = 0.08  # below the top of the brow, which may stretch more than the eye
CHEEK = 0.03  # inside the outer corner, from where the cheek is held too, or it would bulge past the eye
OVERTURN = (0, 0.3), (0, 0.018)  # by `Head.opened`, the sine of a further turn
FADE = 0.4  # outwards, over which temple and hair take up the change
ROWS_PX = 2.5  # of the grid: a blur up and down, so that lids and rims get no kink


@dataclass(frozen=True)
class FarEye:
    zone: np.ndarray  # the eye with its lashes, brow and lens, and the cheek's edge below it
    anchor: int  # the grid's column at the outer corner, which keeps its move
    reach: np.ndarray  # by column: 0 from the midline on, and far outside

    @classmethod
    def of(cls, head: Head, glasses: np.ndarray) -> "FarEye":
        outwards = 2 * head.far_side - 1
        eye, brow = (head.points[pair[head.far_side]] for pair in (regions.EYES, regions.BROWS))
        across, down = outwards * X[0], Y[:, :1]
        inner, outer = np.sort(outwards * eye[:, 0])[[0, -1]].tolist()
        top, bottom, end = float(brow[:, 1].min()), float(eye[:, 1].max()), outer + LASHES
        lens = (glasses > 0.5) & (across > inner)
        if lens.any():
            bottom, end = max(bottom, float(Y[lens].max())), max(end, float((outwards * X[lens]).max()))
        rows = ramp(down, top - 0.1, top + BROW_EASE) * ramp(down, bottom + 0.14, bottom + 0.02)
        cheek = ramp(across, outer - CHEEK, outer) * ramp(down, top, bottom) * ramp(down, bottom + 0.6, bottom + 0.4)
        zone = np.maximum(rows * ramp(across, inner - 0.02, inner), cheek) * ramp(across, end + 0.03, end)
        midline = outwards * float(head.points[regions.NOSE[0], 0])
        reach = ramp(across, min(midline, inner - 0.06), inner) * ramp(across, end + FADE, end)
        return cls(zone, int(np.abs(across - outer).argmin()), reach)

    def narrowing(self, head: Head, rotation: np.ndarray, sideways_moves: np.ndarray) -> np.ndarray:
        """Return what to add to the moves, so that no place in the zone is magnified more than the eye should be."""
        eye = regions.EYES[head.far_side]
        most = max(WIDEST * float(np.ptp(head.turned(rotation)[eye, 0]) / np.ptp(head.points[eye, 0])) - 1, 0)
        excess = (cv2.Sobel(sideways_moves, -1, 1, 0, scale=1 / 8) - most / GRID_FACE_PX).clip(0) * self.zone
        gained = np.cumsum(excess, 1) - excess / 2
        return cv2.GaussianBlur(
            (gained[:, [self.anchor]] - gained) * (_need(head, rotation) * self.reach), (1, 13), ROWS_PX
        )

    @staticmethod
    def overturn(head: Head, rotation: np.ndarray) -> float:
        """Return a further sideways move for each unit of depth: with a narrower eye, a face looks less turned."""
        return float(np.sign(head.sideways) * _need(head, rotation) * np.interp(head.opened(rotation), *OVERTURN))


def _need(head: Head, rotation: np.ndarray) -> float:
    """Return from 0, for a view whose eyes match as they are, to 1."""
    aside = abs(head.sideways)
    return float(max(ramp(aside, *TURNED), ramp(aside, *SLIGHTLY_TURNED) * ramp(head.opened(rotation), *WIDE)))
