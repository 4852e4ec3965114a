"""An elastic sheet over the grid, which springs pull towards given moves."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import cv2
import numpy as np

from facecore.pose.render.grid import X

CELLS = len(X) // 3  # along each side; an ear is two wide
KINK_CELLS = 0.7  # a blur up and down, in place of the bend that the bands have no room for
# Differences, as the factor of each cell by its distance along the rows. None spans three rows: past 64 bands LAPACK
# works in blocks, for which OpenBLAS wakes its threads hundreds of times, and on a busy machine that takes seconds.
STRETCH, SHEAR = {0: -1.0, 1: 1.0}, {0: -1.0, CELLS: 1.0}
BENDS = ({0: 1.0, 1: -2, 2: 1}, {0: 1.4, 1: -1.4, CELLS: -1.4, CELLS + 1: 1.4})


@dataclass(frozen=True)
class Sheet:
    """It takes the moves with the least sum of squared pulls, stretches, shears and bends, each weighted by place."""

    factor: np.ndarray  # Cholesky's, of the normal equations

    @classmethod
    def of(cls, springs: np.ndarray, stretch: np.ndarray, shear: np.ndarray, bend: np.ndarray) -> "Sheet":
        """The weights lie on the grid. The springs must hold its border, where each row runs into the next."""
        from scipy.linalg import cholesky_banded  # slow to import

        bands = np.zeros((CELLS + 2, CELLS**2), order="F")
        bands[0] = in_cells(springs).ravel()
        for differences, stiffness in ([STRETCH], stretch), ([SHEAR], shear), (BENDS, bend):
            give = 1 / in_cells(stiffness).ravel()
            for difference in differences:
                count = CELLS**2 - max(difference)
                weight = len(difference) / sum(give[at : at + count] for at in difference)  # the softest cell gives
                for first, second in combinations_with_replacement(difference, 2):
                    bands[second - first, first : first + count] += difference[first] * difference[second] * weight
        return cls(cholesky_banded(bands, overwrite_ab=True, lower=True, check_finite=False))

    def settled(self, pulls: np.ndarray) -> np.ndarray:
        """Return each cell's move, given its spring times the move that the spring asks for."""
        from scipy.linalg import cho_solve_banded

        moves = cho_solve_banded((self.factor, True), pulls.reshape(CELLS**2, -1), check_finite=False)
        moves = np.ascontiguousarray(moves, np.float32).reshape(pulls.shape)
        return cv2.GaussianBlur(moves, (1, 3), KINK_CELLS)


def in_cells(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(plane.astype(np.float32, copy=False), (CELLS, CELLS), interpolation=cv2.INTER_AREA)
