"""The result that the Age tab shows until a photo is added."""

from functools import cache

from facecore import age_study, find_faces
from facecore.server.folders import EXAMPLES
from facecore.ui.age.figures import figures
from facecore.ui.widgets.markup import note

SAMPLE_AGE, SAMPLE_PX = 70, 512


@cache
def sample_result() -> str:
    """Age the first example with the bundle in use, once for all visitors."""
    face = find_faces(min(EXAMPLES.glob("*.jpg")))[0]
    study = age_study(face, SAMPLE_AGE)
    shown = study.excerpt(study.box, SAMPLE_PX)
    pair = (f"Age {face.age:.0f}", shown.pixels), (f"Aged to {SAMPLE_AGE}", study.aged(shown))
    return figures(pair) + note("An example: a blend, not a real person.")
