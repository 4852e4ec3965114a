"""Loads the trained files while the first visitor is still choosing a photo."""

import threading

from facecore import turn
from facecore.server import heap
from facecore.ui.pose.angles import FIRST_TURN
from facecore.ui.widgets.samples import sample_face, sample_result


def warm_in_background() -> None:
    threading.Thread(target=_warm, name="warm-up", daemon=True).start()


def _warm() -> None:
    """SFace is left until a gallery is used: it takes 90 MB, and most visitors never need it."""
    sample_result()
    turn(sample_face(), FIRST_TURN)
    heap.return_free_memory()
