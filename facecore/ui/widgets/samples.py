"""Results for the first example, made with the bundle in use, once for all visitors."""

from functools import cache

from facecore import Face, age_study, find_faces
from facecore.aging.outputs.framing import TILE, aligned, as_taken
from facecore.geometry.align import Window
from facecore.pose.views import view
from facecore.server.folders import EXAMPLES
from facecore.ui.widgets.figures import figures
from facecore.ui.widgets.markup import note

SAMPLE_AGE, SAMPLE_PX = 70, 512
AGES, YAWS = (10, 20, 40, 50, 60, 70, 80), (-45, -30, -15, 0, 15, 30, 45)
SMALL = Window(TILE.side, 256, TILE.drop)
BLEND = note("An example: a blend, not a real person.")


def sample_face() -> Face:
    return find_faces(min(EXAMPLES.glob("*.jpg")))[0]


@cache
def sample_result() -> str:
    study = age_study(face := sample_face(), SAMPLE_AGE)
    shown = study.excerpt(study.box, SAMPLE_PX)
    return figures([(f"Age {face.age:.0f}", shown.pixels), (f"Aged to {SAMPLE_AGE}", study.aged(shown))]) + BLEND


@cache
def sample_life() -> str:
    face = sample_face()
    aged = ((f"To {age}", aligned(age_study(face, age), face, SMALL)) for age in AGES)
    return figures([(f"The photo, {face.age:.0f}", as_taken(face, SMALL)), *aged]) + BLEND


@cache
def sample_turns() -> str:
    face = sample_face()
    return figures((f"{yaw}°", view(face, yaw, size=SMALL.side_px).picture) for yaw in YAWS) + BLEND
