"""Move the head's pixels: the predicted displacement, with what the mesh is too stiff to learn."""

from functools import cache

import cv2
import numpy as np

from facecore.aging.head import MARGIN, Head
from facecore.aging.schedule import BUILD, CHILDHOOD, SAG, between
from facecore.face.parts import GLASSES_PARTS, HEAD_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, as_xy
from facecore.geometry.filters import blur, local_mean, ramp, times
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import look_up, pixel_places

# The landmark teacher pulls a child towards its average adult. Between adults, the sag does part of the work.
TREND_GAIN, RENEWAL_GAIN, GROWTH_GAIN = 0.4, 0.9, 1.5
PERSONAL_GAIN = 1.4  # it pulls every build and every nose towards the average too
# On the right of the frontal face: centre, radius, and movement at full sag. All in face heights.
SAGS = {
    "jowl": ((0.27, 0.35), 0.075, (0.015, 0.026)),
    "before the jowl": ((0.14, 0.46), 0.05, (-0.002, -0.006)),
    "cheek": ((0.2, 0.1), 0.09, (-0.002, 0.014)),
    "temple": ((0.42, -0.2), 0.1, (-0.006, 0.0)),
    "hood": ((0.245, -0.235), 0.035, (0.0, 0.009)),
    "outer eye": ((0.27, -0.19), 0.03, (-0.002, 0.001)),
    "upper lid": ((0.185, -0.225), 0.025, (0.0, 0.003)),
    "nose tip": ((0.0, 0.06), 0.05, (0.0, 0.009)),
    "nostril": ((0.1, 0.06), 0.04, (0.005, 0.002)),
}
MOST_LIFT = 0.9  # of full sag; more, and a jaw made young is pinched
CORNER_REACH = 0.06  # face heights
LIP_THINNING, LIP_REACH = 0.33, 0.07  # share of their height, at full sag; face heights over which the skin follows
# Per unit of BUILD: a growing face climbs its skull, and the head grows smaller beside the body.
FACE_RISE, FACE_SHRINK = 0.2, np.array([0.4, 0.25, 0.3])
SKULL_SHRINK, SKULL_REACH, EYE_LEVEL = 0.5, 0.25, -0.2  # per unit of BUILD; face heights from the face, and down it
SLIMMING, SLIMMED_FROM = ([21, 28], [0, 0.25]), (0.05, 0.4)  # and, by age, its cheeks slim; face heights across
EAR_GROWTH = 0.025  # face heights, at the lobes at full sag
EYE_SHRINK, EYE_REACH = np.array([0.25, 0.4, 0]), 0.08  # and the eyes, beside the face; face heights
EDGE_STRETCH = 0.4  # of the way to the photo's edge, from which a growing head may take a pixel
FOLLOWS_WITHIN = 0.45  # face heights from the face, up to which hair, ears and neck move with it
THING_REACH = 0.015, 0.09  # face heights from glasses or a hand, over which the skin is freed from their movement
LEAST_THING_AREA = 0.01  # square face heights


def displacement(head: Head, predicted: np.ndarray, personal: np.ndarray, from_age: float, to_age: float) -> np.ndarray:
    """Return each landmark's movement in the view, taken from the eyes, whose span grows as the skull does."""
    mean = head.mesh.mean_shape
    gain = TREND_GAIN if to_age > from_age else RENEWAL_GAIN
    gain += (GROWTH_GAIN - gain) * abs(between(CHILDHOOD, from_age, to_age))
    movement = (
        gain * predicted + PERSONAL_GAIN * personal + max(between(SAG, from_age, to_age), -MOST_LIFT) * _sag(head.mesh)
    )
    growth = between(BUILD, from_age, to_age)
    for eye in regions.EYES:
        offsets = mean - mean[eye].mean(0)
        nearness = np.exp(-np.sum(offsets[:, :2] ** 2, axis=1) / (2 * EYE_REACH**2))
        movement -= growth * EYE_SHRINK * offsets * nearness[:, None]
    movement[:, 1] -= _droop(movement, mean)
    moved = mean + movement
    eyes = [*regions.EYES[0], *regions.EYES[1]]
    frontal = Frame.fit(moved[eyes], mean[eyes]).outward(moved) * (1 - growth * FACE_SHRINK) - mean
    frontal[:, 1] -= growth * FACE_RISE
    slimming = max(growth, 0) * np.interp(to_age, *SLIMMING)
    frontal[:, 0] -= slimming * mean[:, 0] * ramp(np.abs(mean[:, 0]), *SLIMMED_FROM)
    frontal[:, 2] -= frontal[eyes, 2].mean()
    rotation = Placement.of(head.points[: len(mean)], mean).rotation
    return Frame(0, head.frame.axis).outward(frontal @ rotation.T)


def _droop(movement: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Return the part of a downward movement that turns the mouth's corners down, and would change the expression."""
    lower = movement[regions.MOUTH_CORNERS, 1].mean() - movement[[13, 14], 1].mean()
    offsets = np.c_[np.abs(mean[:, 0]), mean[:, 1]] - np.abs(mean[regions.MOUTH_CORNERS[1], :2])
    return lower * np.exp(-np.sum(offsets**2, axis=1) / (2 * CORNER_REACH**2))


@cache
def _sag(mesh: Mesh) -> np.ndarray:
    mean = mesh.mean_shape
    right = np.c_[np.abs(mean[:, 0]), mean[:, 1]]
    sag = np.zeros_like(mean)
    for centre, radius, movement in SAGS.values():
        sag[:, :2] += np.exp(-np.sum((right - centre) ** 2, axis=1) / (2 * radius**2))[:, None] * movement
    sag[:, 0] *= np.sign(mean[:, 0])
    x, y = mean[:, 0], mean[:, 1]
    for edges in (np.s_[:11], np.r_[0, 19:9:-1]):  # the lower lip and the upper, each from left to right
        inner, outer = (np.interp(x, *mean[np.array(lips)[edges], :2].T) for lips in (regions.MOUTH, regions.LIPS))
        height = outer - inner
        across = (y - inner) * np.sign(height.mean())
        drawn_in = np.clip(across / (np.abs(height) + 1e-6), 0, 1) * ramp(across - np.abs(height), LIP_REACH, 0)
        sag[:, 1] -= LIP_THINNING * height * drawn_in * ramp(np.abs(x), 0.2, 0.14)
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
    skull = -SKULL_SHRINK * between(BUILD, from_age, to_age) * (x + 1j * (y - EYE_LEVEL))
    inside = np.pad(np.ones(np.subtract(x.shape, 2).clip(0), np.uint8), 1)[: len(x), : x.shape[1]]
    inland = ramp(cv2.distanceTransform(inside, cv2.DIST_L2, 3), 0, MARGIN * face_px)  # nothing lies beyond the photo
    # Shrunk at the sides alone, a skull that the photo cuts would come to a point.
    skull *= float(inland[(head.on_field(*HEAD_PARTS) > 0.5) & (y < 0)].min(initial=1))
    lobes = 1j * EAR_GROWTH * between(SAG, from_age, to_age) * ramp(y, -0.15, 0.12)
    ears = ramp(blur(head.on_field(Part.EARS), 0.03 * face_px), 0.02, 0.4)
    outside = skull * ramp(y, 0.5, -0.1) * ramp(distance, 0, SKULL_REACH) * inland + lobes * ears * ramp(
        distance, 0, 0.03
    )
    forward += as_xy(outside * head.frame.axis).astype(np.float32)
    # The background gives way only in a narrow band, so lines behind the head stay straight.
    person = np.maximum(head.on_field(*HEAD_PARTS), on_face)
    grown_up = max(between(BUILD, from_age, to_age), 0)  # moved so far, an ear's rim would otherwise be left behind
    forward = times(forward, ramp(blur(person, 0.05 * face_px), 0.02, 0.5 - grown_up))
    forward = times(
        _rigid_over(forward, head.on_field(*GLASSES_PARTS), face_px), 1 - _around(head.on_field(Part.COVER), face_px)
    )
    places, backward = pixel_places(person.shape), -forward
    for _ in range(3):
        backward = -(look_up(forward, places + backward / frame.scale) * 0.75 - backward * 0.25)
    if grown_up:  # a head that the photo cuts is stretched there, or drawing it in would leave streaks
        reach = EDGE_STRETCH * frame.scale
        backward = backward.clip(-reach * places, reach * places[::-1, ::-1])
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
