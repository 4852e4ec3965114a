"""An adult's neck and shoulders, seated under a head and lit as that head is."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.light import Light
from facecore.geometry.align import Frame, Placement, as_complex, as_xy
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, local_mean, ramp, resized, spread, times, weighted_mean
from facecore.geometry.warp import look_up, pixel_places

BODY_FACE_PX, BODY_HW = 280, (420, 784)
BODY = Frame(complex(-1.4, 0), 1 / BODY_FACE_PX)  # from the body's pixels to face heights
USUAL_LEVEL = 128  # stands for the cheeks' colour on skin, and for the cloth's own on the top
NECK_AXIS = np.array([0, 0.42, 0.3])  # where the head turns on the neck, in the mean shape
NECK_JOINT_Y = 0.42  # the same place on the body
BODY_SCALE = 1.08  # a grown child keeps a large skull
ROLL_SHARES, BEND_YS = (0.8, 0.3), (0.15, 0.75)  # of the head's tilt, at the top of the neck and at its foot
NECK_HALF_WIDTH = 0.3  # face heights
TOP_RGBS = {"female": (0.36, 0.17, 0.22), "male": (0.28, 0.35, 0.45)}  # of white
OVERSAMPLING = 1.3
# Each shadow's drop and blur, in face heights, and its share. The first is the crease where the jaw meets the neck.
JAW_SHADOWS, HAIR_SHADOW = ((0.015, 0.018, 0.35), (0.1, 0.04, 0.65)), (0.03, 0.07, 0.55)
SHADOW_HUE = np.array([0.85, 1.05, 1.13], np.float32)  # light that has passed through skin is red
USUAL_SHADOW, SHADOW_RANGE = 0.45, (0.25, 0.8)  # log of the face's brightness over the neck's
TELLING_NECK = 0.01  # square face heights of the child's neck, which count as much as the usual shadow
SHADOW_SWING = 1.2  # to the side per unit of drop, per unit of side light
MOST_SIDE_LIGHT = 0.6  # log brightness, from the middle of the face to its edge
DARKEST_SKIN = 4.0  # levels above black
RIM, NAPE_REACH, SHOULDER_YS = 0.04, 0.16, (0.55, 0.65)  # face heights


@dataclass(frozen=True)
class Bodies:
    """Five planes of levels for each sex: R, G and B beside `USUAL_LEVEL`; how much is skin; how much is body."""

    female: np.ndarray
    male: np.ndarray


@dataclass(frozen=True)
class Sitter:
    """A coarse picture of the grown head, with weights for its parts."""

    rgb: np.ndarray
    face: np.ndarray  # with the ears
    skin: np.ndarray
    hair: np.ndarray
    neck: np.ndarray  # the child's own


@dataclass(frozen=True)
class Seat:
    """Where a body lies in a coarse picture."""

    places: np.ndarray  # on the body, in face heights
    face_px: float

    @classmethod
    def under(cls, head: Placement, width: float, shape_hw: tuple[int, ...]) -> "Seat":
        """The neck bends from the head's tilt towards the upright."""
        joint, face_px = complex(*head.frame.outward(NECK_AXIS @ head.rotation.T)[:2]), BODY_SCALE * head.frame.scale
        offsets = (as_complex(pixel_places(shape_hw)) - joint) / face_px
        share = ROLL_SHARES[0] + np.diff(ROLL_SHARES) * ramp(offsets.imag + NECK_JOINT_Y, *BEND_YS)
        share += (ROLL_SHARES[1] - share) * ramp(np.abs(offsets.real), NECK_HALF_WIDTH, 2 * NECK_HALF_WIDTH)
        places = as_xy(offsets * np.exp(-1j * share * np.angle(head.frame.axis))) / (width, 1) + (0, NECK_JOINT_Y)
        return cls(places.astype(np.float32), face_px)

    def placed(self, body: np.ndarray, shape_hw: tuple[int, ...]) -> tuple[slice, np.ndarray, np.ndarray, np.ndarray]:
        """Return the rows of a finer picture that hold the body, and in them its shade, its skin and its cover."""
        fineness = shape_hw[0] / len(self.places)
        rows = np.s_[int(fineness * (self.places[..., 1] > 0).any(axis=1).argmax()) :]
        zoom = min(OVERSAMPLING * fineness * self.face_px / BODY_FACE_PX, 1)
        small_hw = Box.whole(BODY_HW).zoomed_hw(zoom)
        places = resized(cv2.transform(self.places, (BODY @ Frame.coarser(1 / zoom)).inverse().matrix), shape_hw)[rows]
        shade, skin, cover = (
            look_up(resized(planes, small_hw), places) for planes in (cv2.merge(list(body[:3])), body[3], body[4])
        )
        return rows, shade * np.float32(1 / USUAL_LEVEL), skin * np.float32(1 / 255), cover * np.float32(1 / 255)

    def nape(self, hair: np.ndarray) -> np.ndarray:
        """Return where hair that reaches a shoulder goes on behind the neck, which the child's own body hid."""
        x, y = np.abs(self.places[..., 0]), self.places[..., 1]
        on_shoulder = blur(hair * ramp(y, *SHOULDER_YS) * (x > NECK_HALF_WIDTH), NAPE_REACH * self.face_px)
        return ramp(on_shoulder, 0.01, 0.06) * ramp(y, 0.1, 0.3) * ramp(x, 2 * NECK_HALF_WIDTH, 1.5 * NECK_HALF_WIDTH)

    def lights(self, sitter: Sitter, light: Light, sex: str) -> tuple[np.ndarray, np.ndarray]:
        """Return what colour the body's skin, and its top, would have at each place."""
        x, y = cv2.split(self.places)
        logs = np.log(np.maximum(sitter.rgb - light.black, 0) + DARKEST_SKIN)
        lower = sitter.skin * ramp(y, -0.15, 0.1) + 1e-6
        is_right = x > weighted_mean(x, lower)
        left, right = _mean(logs, lower * ~is_right), _mean(logs, lower * is_right)
        side = np.clip(0.3 * (right - left) + 0.4 * (right - left).mean(), -MOST_SIDE_LIGHT, MOST_SIDE_LIGHT)
        # Cheeks are redder than a neck, so its hue is the whole face's, and that of the child's neck where it shows.
        hue, level = _mean(logs, sitter.skin + sitter.neck), _mean(logs, lower).mean()
        shadow = self._shadow(sitter, level - _mean(logs, sitter.neck).mean(), side.mean())
        on_skin = hue + (level - hue.mean()) + spread(np.tanh(x / NECK_HALF_WIDTH)) * side
        # Just under the jaw, the neck goes on in the colour in which the face ends, unless that is a highlight.
        rim = sitter.skin * ramp(blur(sitter.face, RIM * self.face_px), 1, 0.85) + 1e-7
        edge = np.minimum(local_mean(logs, rim, RIM * self.face_px) - on_skin, 0.1)
        on_skin += times(edge, ramp(blur(sitter.face, 2 * RIM * self.face_px), 0, 0.9)) - spread(shadow) * SHADOW_HUE
        on_top = np.exp(np.tanh(x / (2 * NECK_HALF_WIDTH)) * side.mean() - shadow)
        top_rgb = np.maximum(light.white - light.black, 0) * TOP_RGBS[sex]
        return np.exp(on_skin), spread(on_top) * top_rgb.astype(np.float32)

    def _shadow(self, sitter: Sitter, own_depth: float, side_light: float) -> np.ndarray:
        """Return the log brightness that the head takes from the body: as much as it took from the child's neck."""
        shown = float(sitter.neck.sum()) / self.face_px**2
        depth = float(np.clip(np.average([own_depth, USUAL_SHADOW], weights=[shown, TELLING_NECK]), *SHADOW_RANGE))
        shadow = HAIR_SHADOW[2] * self._cast(sitter.hair * (1 - sitter.face), 1j * HAIR_SHADOW[0], HAIR_SHADOW[1])
        for drop, softness, share in JAW_SHADOWS:
            shadow += depth * share * self._cast(sitter.face, drop * complex(-SHADOW_SWING * side_light, 1), softness)
        return shadow

    def _cast(self, mask: np.ndarray, shift: complex, softness: float) -> np.ndarray:
        moved = cv2.warpAffine(mask, Frame(shift * self.face_px, 1).matrix, mask.shape[::-1])
        return blur(moved, softness * self.face_px)


def _mean(logs: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weights = weight.ravel() + 1e-9
    return weights @ logs.reshape(-1, 3) / weights.sum()
