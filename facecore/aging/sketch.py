"""A user's strokes, kept in the mean shape so that they follow the face as it changes."""

from dataclasses import dataclass

import numpy as np

from facecore.aging.skin.detail import BANK_FACE_PX
from facecore.bundle import default_bundle
from facecore.errors import FacecoreError
from facecore.geometry.atlas import NECK_BOTTOM, Atlas, atlas_of
from facecore.geometry.box import Box
from facecore.geometry.filters import grown
from facecore.geometry.mesh import Mesh


def sketch_atlas() -> Atlas:
    return atlas_of(default_bundle().model("mesh", Mesh), BANK_FACE_PX, NECK_BOTTOM)


@dataclass(frozen=True, eq=False)
class Sketch:
    strokes: np.ndarray  # over `sketch_atlas()`: up to 1 where a wrinkle is wanted, down to -1 where skin is smoothed

    @classmethod
    def drawn_on(cls, strokes: np.ndarray, landmarks: np.ndarray) -> "Sketch":
        """Take strokes over any picture of the face, given its landmarks there. Strokes off the head are dropped."""
        strokes = np.asarray(strokes)
        if strokes.ndim != 2 or not strokes.size or strokes.dtype.kind not in "biuf" or not np.isfinite(strokes).all():
            raise FacecoreError("A sketch is a 2-D array of numbers: positive for a wrinkle, negative to smooth.")
        atlas = sketch_atlas()
        points = atlas.with_rim(landmarks)
        box = Box.around(points, 2, strokes.shape)
        near, points = (
            np.pad(strokes[box.slices].astype(np.float32).clip(-1, 1), 1),
            points - (box.left - 1, box.top - 1, 0),
        )
        step = np.ptp(landmarks[:, :2], axis=0).max() / atlas.face_px
        wrinkles = grown(np.maximum(near, 0), max(step, 1))  # or a hairline on a large photo would fade away
        return cls(atlas.unwrap(np.where(wrinkles > 0, wrinkles, near), points))

    @property
    def key(self) -> int:
        return hash(self.strokes.tobytes())
