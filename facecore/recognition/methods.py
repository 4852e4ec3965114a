"""The recognisers by name, put together from a bundle."""

from functools import cache, partial
from pathlib import Path

from facecore.bundle import Bundle
from facecore.errors import FacecoreError
from facecore.geometry.mesh import Mesh
from facecore.recognition import download, network
from facecore.recognition.eigenfaces import Eigenfaces
from facecore.recognition.embedding import Cohort, Embedding
from facecore.recognition.interface import Recogniser
from facecore.recognition.mrh import Dictionary, HistogramCohort, Histograms
from facecore.recognition.options import METHOD_NAMES, METHODS, OFFLINE_METHOD
from facecore.recognition.sface import SFace
from facecore.recognition.thresholds import Thresholds


def best_at_hand() -> str:
    return "sface" if download.sface_at_hand() else OFFLINE_METHOD


def status_line(method: str) -> str:
    """Say which recogniser is in use, and why if a better one is missing."""
    using = f"Recogniser: {METHOD_NAMES[method]}"
    if method != OFFLINE_METHOD or download.sface_at_hand():
        return f"{using}."
    missing = "is still downloading." if download.is_fetching() else f"is not available. {download.HOW_TO_GET}"
    return f"{using}. SFace, which is more accurate, {missing}"


def model_name(method: str) -> str:
    """In a bundle of format version 1, the files named `learnt` belong to another recogniser."""
    return f"recognition.{'network' if method == OFFLINE_METHOD else method}"


def recogniser_of(method: str, bundle: Bundle) -> Recogniser:
    if method not in METHODS:
        raise FacecoreError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    name, mesh = model_name(method), bundle.model("mesh", Mesh)
    if method == "mrh":
        return Histograms(bundle.model(name, Dictionary), bundle.model(f"{name}.cohort", HistogramCohort), mesh)
    cohort = bundle.model(f"{name}.cohort", Cohort)
    if method == "sface":
        return Embedding(open_sface(download.fetch_sface()).embed, cohort)
    if method == "pca":
        return Embedding(partial(bundle.model(name, Eigenfaces).embed, mesh=mesh), cohort)
    return Embedding(partial(network.embed, bundle=bundle), cohort, network.COHORT_SPREAD)


def thresholds_of(method: str, bundle: Bundle) -> Thresholds:
    return bundle.model(f"{model_name(method)}.thresholds", Thresholds)


@cache
def open_sface(path: Path) -> SFace:
    return SFace(path.read_bytes())
