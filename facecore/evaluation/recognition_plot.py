"""Draw Asthana et al.'s Figure 4."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np

from facecore.errors import FacecoreError
from facecore.recognition.options import METHOD_NAMES, METHODS

Curves = dict[tuple[str, bool], np.ndarray]  # each probe's rank, by method and whether views are used
LAST_RANK = 15


def plot_figure_4(title: str, curves: Curves, yaws: np.ndarray, path: Path) -> None:
    """Cumulative match curves at the two widest angles on each side, and rank 1 at every angle."""
    if not find_spec("matplotlib"):
        raise FacecoreError('Plots need matplotlib. In a clone, run: pip install ".[train]"')
    from matplotlib.figure import Figure

    angles, steps = np.unique(yaws), np.arange(1, LAST_RANK + 1)
    figure = Figure(figsize=(12, 7), layout="constrained")
    axes = figure.subplot_mosaic("abcd;eeee", sharey=True)
    for (method, views), ranks in curves.items():
        style = {"color": f"C{METHODS.index(method)}", "linestyle": "-" if views else "--"}
        for panel, angle in zip("abcd", angles[[0, 1, -2, -1]], strict=True):
            axes[panel].plot(steps, 100 * np.mean(ranks[yaws == angle, None] <= steps, axis=0), **style)
            axes[panel].set(title=f"{angle:+g}°", xlabel="Rank")
        label = METHOD_NAMES[method] + " with views" * views
        axes["e"].plot(angles, [100 * np.mean(ranks[yaws == a] == 1) for a in angles], marker="o", label=label, **style)
    axes["a"].set(ylabel="Recognised, %")
    axes["e"].set(xlabel="Yaw of the probe, degrees", ylabel="Rank 1, %", xticks=angles)
    figure.suptitle(title)
    figure.legend(loc="outside lower center", ncols=len(METHODS))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path)
