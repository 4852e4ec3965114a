"""Age a face: predict, repaint, warp, paste back."""

from dataclasses import dataclass

import numpy as np

from facecore.aging import shape, skin
from facecore.aging.detail import BANK_FACE_PX, DetailBank
from facecore.aging.hair import Hair
from facecore.aging.head import Box, Head
from facecore.aging.options import ADULT_AGE, Options
from facecore.aging.predict import Life
from facecore.aging.render import Canvas, render
from facecore.aging.schedule import CREASES, GREYNESS, between
from facecore.aging.zones import painted_zone
from facecore.bundle import default_bundle
from facecore.face.face import Face
from facecore.geometry.filters import log_levels, resized, times

PORTRAIT = np.array([[-0.85, -1.05], [0.85, -1.05], [-0.85, 0.75], [0.85, 0.75]])  # head and neck, in face heights


@dataclass(frozen=True)
class AgeStudy:
    picture: np.ndarray
    before: np.ndarray
    landmarks: np.ndarray
    is_portrait: bool
    stages: dict[str, np.ndarray]


def reage(face: Face, age: float, **options) -> np.ndarray:
    return age_study(face, age, **options).picture


def age_study(face: Face, age: float, *, method: str = "full", grey_hair: float = 1.0, wrinkles: float = 1.0, variation: int = 0) -> AgeStudy:
    Options(age, method, grey_hair, wrinkles, variation)
    if age == face.age:
        return AgeStudy(face.photo.copy(), face.photo, face.landmarks, False, {})
    bundle = default_bundle()
    head = face.remember("head", lambda: Head(face, bundle))
    who = face.age, face.sex, method != "ages"
    life = face.remember("life", lambda: Life.predict(head, *who, bundle), who)
    change, canvas = life.change_by(age), Canvas.of(head)

    def guided(age):
        return skin.tinted(resized(life.change_by(age).texture, head.texture.visible.shape) * painted_zone(head.atlas))

    ratio = head.draped(guided(age), head.atlas)
    if method == "full":
        depth = between(CREASES, face.age, age) * wrinkles
        if depth > 0:
            creases = face.remember("creases", lambda: skin.Creases.search(head, log_levels(head.texture.rgb) + guided(75), face.sex, variation, bundle.model("bank", DetailBank)), (who, variation))
            ratio += skin.tinted(head.draped(creases.ratio * depth, head.long_atlas(BANK_FACE_PX)))
        elif depth < 0:
            skin.smooth(canvas, head, min(-depth, 0.9))
    skin.shade(canvas, times(ratio, head.skin))
    if method == "full" and (greying := between(GREYNESS, face.age, age) * grey_hair) > 0:
        face.remember("hair", lambda: Hair.of(head)).grey(canvas, greying)
    movement = shape.displacement(head, change.shape, face.age, age)
    picture = render(face.photo, head, canvas, shape.backward_flow(head, movement, face.age, age))
    landmarks = face.landmarks + movement * head.view.scale
    if age < min(ADULT_AGE, face.age):
        box = Box.around(face.frame.outward(PORTRAIT), 0, picture.shape)
        return AgeStudy(picture[box.slices].copy(), face.photo[box.slices], landmarks - [box.left, box.top, 0], True, {})
    return AgeStudy(picture, face.photo, landmarks, False, {})
