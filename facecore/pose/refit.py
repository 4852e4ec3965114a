"""Place a face's landmarks as the paper does: an active appearance model, started in a detector's box."""

from dataclasses import replace

from facecore.appearance.fitter import fitter_of
from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.detector import propose, same_face
from facecore.face.face import Face
from facecore.face.finder import LEAST_PROPOSAL, SCAN_PX, describe
from facecore.pose.options import FITTERS

MOST_AAM_YAW = 22.5  # degrees; the appearance model knows only faces seen from the front


def fitted(face: Face, fitter: str) -> Face:
    """Return the face with the landmarks of "network", which it already has, or of "aam"."""
    if fitter not in FITTERS:
        raise FacecoreError(f"The fitter must be {' or '.join(map(repr, FITTERS))}, not {fitter!r}.")
    if fitter == "network":
        return face
    if abs(face.yaw) > MOST_AAM_YAW:
        raise FacecoreError("The paper's fitter needs a face seen from the front. Use the network for this photo.")
    return face.prepared(_refit, default_bundle())


def _refit(face: Face, bundle: Bundle) -> Face:
    proposals = [p for side in SCAN_PX for p in propose(face.photo, side, LEAST_PROPOSAL, bundle)]
    best = max((p for p in proposals if same_face(p.frame, face.frame)), key=lambda p: p.score, default=None)
    # A face in a crowd, or one that was clicked on, was found by a closer look than these scans.
    landmarks = fitter_of(bundle).fit(face.photo, best.frame if best else face.frame)
    # The model turns only a little, and only linearly, so the network's angles are the better ones.
    return replace(describe(face.photo, landmarks, bundle, face.neighbours), yaw=face.yaw, pitch=face.pitch)
