"""Change a face's age, turn its head or find it in a gallery, on two CPU cores."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from facecore.errors import FacecoreError

if TYPE_CHECKING:
    from facecore.aging.ager import AgeStudy, age_study, reage
    from facecore.aging.outputs.compare import Comparison, compare
    from facecore.aging.outputs.group_photo import reage_group
    from facecore.aging.outputs.timeline import Timeline, timeline
    from facecore.face.face import Face
    from facecore.face.finder import find_face_at, find_faces
    from facecore.photo import load_photo, save_photo
    from facecore.pose.views import turn
    from facecore.recognition.gallery import Gallery, Match
    from facecore.video.aging import reage_video

# onnxruntime writes a device id and queues telemetry as it is imported. Every module that imports it runs after this.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "AgeStudy",
    "Comparison",
    "Face",
    "FacecoreError",
    "Gallery",
    "Match",
    "Timeline",
    "age_study",
    "compare",
    "find_face_at",
    "find_faces",
    "load_photo",
    "reage",
    "reage_group",
    "reage_video",
    "save_photo",
    "timeline",
    "turn",
]

_HOMES = {
    "AgeStudy": "aging.ager",
    "age_study": "aging.ager",
    "reage": "aging.ager",
    "Comparison": "aging.outputs.compare",
    "compare": "aging.outputs.compare",
    "reage_group": "aging.outputs.group_photo",
    "reage_video": "video.aging",
    "Timeline": "aging.outputs.timeline",
    "timeline": "aging.outputs.timeline",
    "Face": "face.face",
    "find_face_at": "face.finder",
    "find_faces": "face.finder",
    "load_photo": "photo",
    "save_photo": "photo",
    "turn": "pose.views",
    "Gallery": "recognition.gallery",
    "Match": "recognition.gallery",
}


def __getattr__(name: str) -> Any:
    """Import a public name on first use, so that `facecore --help` does not wait for OpenCV."""
    if name == "__version__":
        from importlib.metadata import version  # slow to import

        return version("facecore")
    if name not in _HOMES:
        raise AttributeError(f"module 'facecore' has no attribute {name!r}")
    return getattr(importlib.import_module(f"facecore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
