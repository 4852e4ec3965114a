"""The points of Asthana et al.'s Figure 4."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from facecore.evaluation.results import Figure
from facecore.recognition.options import METHOD_NAMES

Curves = dict[tuple[str, bool], np.ndarray]  # each probe's rank, by method and whether views are used
DRAWN_RANKS = (1, 2, 3, 5, 7, 10)


def chart_points(name: str, curves: Curves, yaws: np.ndarray, people: int) -> Iterator[Figure]:
    """Rank 1 at every angle, and cumulative match curves at the two widest; each beside a guess."""
    by_angle = partial(Figure, "", unit="Rank 1, %", chart=f"Rank 1 by angle: {name}", x_unit="Probe's yaw, degrees")
    for yaw in np.unique(yaws):
        yield from _rates(partial(by_angle, x=yaw), curves, yaws == yaw, 1, people)
    for angle in np.unique(np.abs(yaws))[-2:]:
        by_rank = partial(Figure, "", unit="Recognised, %", chart=f"Match curves: {name}, ±{angle:g}°", x_unit="Rank")
        for rank in DRAWN_RANKS:
            yield from _rates(partial(by_rank, x=rank), curves, np.abs(yaws) == angle, rank, people)


def _rates(point: partial[Figure], curves: Curves, probes: np.ndarray, rank: int, people: int) -> Iterator[Figure]:
    point = partial(point, count=probes.sum(), variant="Photo alone")
    for (method, views), ranks in curves.items():
        rate = 100 * np.mean(ranks[probes] <= rank)
        yield point(rate, series=METHOD_NAMES[method], variant="With turned views" if views else "Photo alone")
    yield point(100 * min(1, rank / people), series="Chance", baseline=True)
