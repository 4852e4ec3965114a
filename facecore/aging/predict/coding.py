"""A face as a code, and the part of a code that is the person and not the photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.predict.age_groups import at_age
from facecore.aging.predict.trend import Trend, look_of
from facecore.aging.zones import beard_zone, predicted_zone
from facecore.appearance.model import APPEARANCE_FACE_PX, AppearanceModel, frontal_shape, texture_vector
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.finder import describe
from facecore.face.parsing import Parsing
from facecore.face.texture import TEXTURE_FACE_PX, Texture
from facecore.geometry.atlas import Atlas, atlas_of
from facecore.geometry.filters import local_mean
from facecore.geometry.mesh import MIRROR_XYZ, Mesh

FRONTAL_WITHIN = 22  # degrees; a relative's face that is turned further is brought to the front first
FRONTAL_PX = 384
LIGHT_BLUR = 0.09  # face heights; smoother shading belongs to the lamp
BEARD_SHARE = 0.3  # of a man's lower face that is passed on, since it may be a beard


@dataclass(frozen=True)
class FaceCode:
    code: np.ndarray
    look: np.ndarray

    @classmethod
    def of(cls, landmarks: np.ndarray, texture: Texture, atlas: Atlas, bundle: Bundle) -> "FaceCode":
        shape, pose_expression = frontal_shape(landmarks, atlas.mesh)
        code = AppearanceModel.load(bundle).encode(
            shape.ravel(), texture_vector(texture.rgb, atlas.mesh), pose_expression
        )
        return cls(code, look_of(code, texture.skin_colour(atlas)))

    @classmethod
    def of_relative(cls, face: Face, bundle: Bundle) -> "FaceCode":
        seen = _frontal(face, bundle) if abs(face.yaw) > FRONTAL_WITHIN else face
        atlas = atlas_of(bundle.model("mesh", Mesh), TEXTURE_FACE_PX)
        texture = Texture.of(seen.photo, atlas.with_rim(seen.landmarks), seen.prepared(Parsing.of, bundle), atlas)
        return cls.of(seen.landmarks, texture, atlas, bundle)

    def traits(self, age: float, sex: str, bundle: Bundle) -> np.ndarray:
        """Return the departure from the mean face of that age and sex, less what is lopsided or is lighting.

        Taking each sex's own mean off is what lets a father's traits serve a daughter (Eq. 7).
        """
        appearance, mesh = AppearanceModel.load(bundle), bundle.model("mesh", Mesh)
        atlas = atlas_of(mesh, APPEARANCE_FACE_PX)
        shape, texture = appearance.change(self.code - at_age(bundle.model(f"trends.{sex}", Trend).means.mean(0), age))
        texture = texture.reshape(atlas.size_wh[::-1]).astype(np.float32)
        texture = (texture + cv2.flip(texture, 1)) / 2
        kept = predicted_zone(atlas) * (1 - (1 - BEARD_SHARE) * beard_zone(atlas) * (sex == "male"))
        texture = (texture - local_mean(texture, kept, LIGHT_BLUR * atlas.face_px)) * kept
        shape = (shape + shape[mesh.mirror] * MIRROR_XYZ) / 2
        parts = (appearance.shape, shape), (appearance.texture, texture)
        return np.concatenate([space.weights(change.ravel()) for space, change in parts])


def _frontal(face: Face, bundle: Bundle) -> Face:
    from facecore.pose.views import view  # seldom needed, and slow to import

    front = view(face, size=FRONTAL_PX)
    return describe(front.picture, front.landmarks, bundle)
