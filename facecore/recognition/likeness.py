"""Whether photos that are to share a name clearly show different people."""

from collections.abc import Sequence

from facecore.bundle import default_bundle
from facecore.recognition.entry import AS_ENROLLED, Entry
from facecore.recognition.methods import best_at_hand, recogniser_of

# Scores that most pairs of strangers stay under, and few pairs of one adult's photos, even decades apart. Chosen on
# FG-NET and the training halves of LFW and London. The paper's recognisers cannot tell, so they are never asked.
UNLIKE_BELOW = {"sface": 2.0, "learnt": 1.5}


def any_stranger(offered: Sequence[Entry], held: Sequence[Entry]) -> bool:
    """Say whether one of the offered photos resembles none of those that a person already has."""
    if not (offered and held):
        return False
    recogniser = recogniser_of(method := best_at_hand(), default_bundle())
    for entry in (*offered, *held):
        entry.prepare(method, recogniser, [AS_ENROLLED])
    new, known = ([entry.templates[method][AS_ENROLLED] for entry in entries] for entries in (offered, held))
    return any(recogniser.scores(template, known).max() < UNLIKE_BELOW[method] for template in new)
