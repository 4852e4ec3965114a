"""Loads the trained files while the first visitor is still choosing a photo."""

import threading

from facecore import find_faces, turn
from facecore.server import heap
from facecore.server.folders import EXAMPLES
from facecore.ui.age.sample import sample_result
from facecore.ui.pose.angles import FIRST_TURN


def warm_in_background() -> None:
    threading.Thread(target=_warm, name="warm-up", daemon=True).start()


def _warm() -> None:
    """SFace is left until a gallery is used: it takes 90 MB, and most visitors never need it."""
    sample_result()
    for face in find_faces(min(EXAMPLES.glob("*.jpg"))):
        turn(face, FIRST_TURN)
        del face  # with the work that it remembers
    heap.return_free_memory()
