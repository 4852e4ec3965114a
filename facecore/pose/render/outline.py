"""The edge of the face as the photo shows it, along spokes from its centre."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from facecore.geometry.align import as_complex, as_xy
from facecore.pose.render.grid import X, Y, read_at

ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
SPOKES = as_xy(np.exp(1j * ANGLES))
ACROSS, DOWN = SPOKES.T
STEP, LONGEST = 0.01, 0.9  # face heights
MOST_HIDDEN = 0.08  # face heights by which the skin may end inside the mesh; what goes further in lies on the face


@dataclass(frozen=True)
class Outline:
    centre: np.ndarray
    radii: np.ndarray
    hidden: np.ndarray  # how far the mesh goes on, under hair or past the true edge

    @classmethod
    def of(cls, mesh_area: np.ndarray, skin: np.ndarray) -> "Outline":
        centre, steps = np.array([X[mesh_area].mean(), Y[mesh_area].mean()]), np.arange(0, LONGEST, STEP)
        spokes = centre + SPOKES[:, None] * steps[:, None]
        radii = read_at(mesh_area, spokes).sum(1) * STEP
        hidden = np.sum(read_at((1 - skin) * mesh_area, spokes) * (steps > radii[:, None] - MOST_HIDDEN), 1) * STEP
        return cls(centre, evened(radii - hidden * np.abs(ACROSS), 0.8), hidden)

    def ring(self, outside: ArrayLike) -> np.ndarray:
        """Return each spoke's point at a distance outside the edge."""
        return self.centre + SPOKES * (self.radii + outside)[:, None]

    def inland(self, points: np.ndarray) -> np.ndarray:
        """Return how far inside the edge points lie."""
        offsets = as_complex(points) - complex(*self.centre)
        return np.interp(np.angle(offsets), ANGLES, self.radii, period=2 * np.pi) - np.abs(offsets)


def evened(values: np.ndarray, sigma_spokes: float) -> np.ndarray:
    """Blur a value of each spoke round the face."""
    apart = np.angle(np.exp(1j * (ANGLES - ANGLES[:, None]))) / ANGLES[1]
    weights = np.exp(-0.5 * (apart / sigma_spokes) ** 2)
    return weights @ values / weights.sum(1)
