"""Move the head's pixels: the predicted displacement, with what the mesh is too stiff to learn."""

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.aging.schedule import BUILD, SAG, between
from facecore.face.parts import GLASSES_PARTS, HEAD_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, as_xy
from facecore.geometry.filters import blur, local_mean, ramp, times
from facecore.geometry.warp import look_up, pixel_places

TREND_GAIN = 1.1  # the landmark teacher pulls every face towards its average adult
# On the right of the frontal face: centre, radius, and movement at full sag. All in face heights.
SAGS = {
    "jowl": ((0.25, 0.36), 0.10, (0.010, 0.020)),
    "cheek": ((0.21, 0.06), 0.10, (0.0, 0.008)),
    "outer lid": ((0.245, -0.225), 0.04, (0.0, 0.007)),
    "mouth corner": ((0.155, 0.23), 0.05, (0.0, 0.006)),
}
LIP_THINNING = 0.15  # share of their height, at full sag
# Per unit of BUILD: a growing face climbs its skull, and the head grows smaller beside the body.
FACE_RISE, FACE_SHRINK = 0.2, np.array([0.4, 0.25, 0.3])
FOLLOWS_WITHIN = 0.45  # face heights from the face, up to which hair, ears and neck move with it
THING_REACH = 0.015, 0.09  # face heights from glasses or a hand, over which the skin is freed from their movement
LEAST_THING_AREA = 0.01  # square face heights


def displacement(head: Head, predicted: np.ndarray, from_age: float, to_age: float) -> np.ndarray:
    """Return each landmark's movement in the view, taken from the eyes, whose span grows as the skull does."""
    mean = head.mesh.mean_shape
    moved = mean + TREND_GAIN * predicted + between(SAG, from_age, to_age) * _sag(mean)
    eyes = [*regions.EYES[0], *regions.EYES[1]]
    growth = between(BUILD, from_age, to_age)
    frontal = Frame.fit(moved[eyes], mean[eyes]).outward(moved) * (1 - growth * FACE_SHRINK) - mean
    frontal[:, 1] -= growth * FACE_RISE
    frontal[:, 2] -= frontal[eyes, 2].mean()
    rotation = Placement.of(head.points[: len(mean)], mean).rotation
    return Frame(0, head.frame.axis).outward(frontal @ rotation.T)


def _sag(mean: np.ndarray) -> np.ndarray:
    right = np.c_[np.abs(mean[:, 0]), mean[:, 1]]
    sag = np.zeros_like(mean)
    for centre, radius, movement in SAGS.values():
        sag[:, :2] += np.exp(-np.sum((right - centre) ** 2, axis=1) / (2 * radius**2))[:, None] * movement
    sag[:, 0] *= np.sign(mean[:, 0])
    below_mouth = mean[:, 1] - mean[regions.MOUTH, 1].mean()
    sag[:, 1] -= LIP_THINNING * below_mouth * np.exp(-((below_mouth / 0.09) ** 2) - (mean[:, 0] / 0.15) ** 4)
    return sag


def backward_flow(head: Head, movement: np.ndarray, from_age: float, to_age: float) -> np.ndarray:
    """Return, on the head's coarse grid, how far away each pixel's new content lies, in the view's pixels."""
    frame, raster = head.field
    face_px = head.face_px / frame.scale
    on_face = (raster.covered & (raster.corners.max(0) < regions.POINT_COUNT)).astype(np.float32)
    inner = raster.interpolate(np.vstack([movement[:, :2], movement[regions.OVAL, :2]]))
    forward = local_mean(inner, on_face, 0.008 * face_px)
    distance = cv2.distanceTransform((on_face == 0).view(np.uint8), cv2.DIST_L2, 3) / face_px
    forward = times(
        forward + times(blur(forward, 0.04 * face_px) - forward, ramp(distance, 0, 0.08)),
        ramp(distance, FOLLOWS_WITHIN, 0),
    )
    x, y = head.field_places.real, head.field_places.imag
    neck = (np.interp(to_age, *BUILD) / np.interp(from_age, *BUILD) - 1) * x * ramp(y, 0.2, 0.55) * ramp(y, 1.1, 0.7)
    forward += as_xy(neck * ramp(distance, 0, 0.06) * ramp(np.abs(x), 0.7, 0.35) * head.frame.axis).astype(np.float32)
    # The background gives way only in a narrow band, so lines behind the head stay straight.
    person = np.maximum(head.on_field(*HEAD_PARTS), on_face)
    forward = times(forward, ramp(blur(person, 0.05 * face_px), 0.02, 0.5))
    forward = times(
        _rigid_over(forward, head.on_field(*GLASSES_PARTS), face_px), 1 - _around(head.on_field(Part.COVER), face_px)
    )
    places, backward = pixel_places(person.shape), -forward
    for _ in range(3):
        backward = -(look_up(forward, places + backward / frame.scale) * 0.75 - backward * 0.25)
    return backward


def _around(chance: np.ndarray, face_px: float) -> np.ndarray:
    """Return 1 on a thing, falling to 0 near it."""
    distance = cv2.distanceTransform((chance < 0.5).view(np.uint8), cv2.DIST_L2, 3)
    return ramp(distance, THING_REACH[1] * face_px, THING_REACH[0] * face_px)


def _rigid_over(forward: np.ndarray, chance: np.ndarray, face_px: float) -> np.ndarray:
    """Move a thing as one piece, which may only shift, turn and grow."""
    if (held := chance > 0.5).sum() < LEAST_THING_AREA * face_px**2:
        return forward
    places = pixel_places(chance.shape)
    rigid = cv2.transform(places, Frame.fit(places[held], forward[held]).matrix)
    return forward + times(rigid - forward, _around(chance, face_px))
