"""Stand a grown child's head on an adult's neck and shoulders, in the photo's own light."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.hair.matte import HairMatte
from facecore.aging.head import Head
from facecore.aging.predict.futures import build_of
from facecore.aging.render.change import Canvas, Excerpt, toned
from facecore.aging.render.repaint import Painter
from facecore.face.masks import fitted_mask
from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, resample
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, local_mean, luminance, ramp, resized, spread, times, weighted_mean
from facecore.geometry.warp import look_up, pixel_places

BODY_FACE_PX, BODY_HW = 200, (220, 400)
BODY = Frame(complex(-1, 0), 1 / BODY_FACE_PX)  # from the body's pixels to face heights
NECK_AXIS = np.array([0, 0.42, 0.3])  # where the head turns on the neck, in the mean shape
NECK_JOINT_Y = 0.54  # the same place on the body, whose sitters hold their heads higher than most
BODY_SCALE = 1.1  # a grown child keeps a large skull
MOST_COVER = 0.015  # square face heights
EDGE_FADE = 0.02  # face heights
ROLL_SHARE = 0.4  # of the head's tilt, by which the shoulders follow
WIDTHS = {"female": 0.8, "male": 0.87}  # beside the composite, which is of men
NECK_RELIEFS = {"female": 0.6, "male": 1.0}
WIDTH_PER_BUILD = 0.12
TOP_RGB = np.array([0.2, 0.25, 0.33], np.float32)  # of white
BACKGROUND_ENDS = 0.45, -0.05  # face heights down the face, over which it goes out of focus
FIELD_BLUR, COARSE_FACE_PX = 0.1, 48  # face heights; pixels
CHIN_SHADOW, SHADOW_DROP = 0.3, 0.05  # share of the neck's brightness; face heights
FRONT_PARTS = (*FACE_PARTS, *GLASSES_PARTS, Part.EARS)
LIT_SKIN = (*regions.CHEEKS, regions.CHIN_PAD)  # gives the neck its colour and its light
NOISE_PER_MEDIAN = 1.6  # a normal spread from the median size of what a blur removes


@dataclass(frozen=True)
class Body:
    """The mean neck and shoulders of several people, below the face's centre."""

    shade: np.ndarray  # brightness beside the cheeks' for skin, and beside the cloth's usual for the top
    skin: np.ndarray
    cover: np.ndarray

    def placed(self, head: Placement, width: float, shape_hw: tuple[int, int]) -> np.ndarray:
        """Return the three planes under a head, in that head's picture."""
        neck = complex(*head.frame.outward(NECK_AXIS @ head.rotation.T)[:2])
        axis = BODY_SCALE * head.frame.scale * np.exp(1j * ROLL_SHARE * np.angle(head.frame.axis))
        matrix = Frame(neck - 1j * NECK_JOINT_Y * axis, axis).matrix * (width, 1, 1) @ np.r_[BODY.matrix, [[0, 0, 1]]]
        planes = cv2.merge([self.shade, self.skin, self.cover])
        return cv2.warpAffine(planes, matrix, shape_hw[::-1], borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True, eq=False)
class Bust:
    """What takes the place of all but the head. Planes lie over a box of the photo, which may go on below it."""

    frame: Frame  # from the planes' pixels to the photo's
    behind: np.ndarray
    head_share: np.ndarray
    noise: float  # grey levels

    @classmethod
    def of(cls, painter: Painter, canvas: Canvas, flow: np.ndarray, landmarks: np.ndarray, box: Box) -> "Bust":
        """`landmarks` are the grown face's, in the photo."""
        head, options, sex = painter.head, painter.options, painter.face.sex
        shape_hw, grid = box.grid(head.view.scale)
        onto_view, points, face_px = head.view.inverse() @ grid, grid.inward(landmarks), head.face_px
        places = cv2.transform(pixel_places(shape_hw), onto_view.matrix)
        in_photo = ramp(places[..., 1], len(head.rgb) - 1, len(head.rgb) - 1 - EDGE_FADE * face_px)
        places += look_up(flow, cv2.transform(places, head.field[0].inverse().matrix))  # a chin may grow past the edge
        rgb, layers = look_up(canvas.rgb, places), painter.picture.layers.get(None, lambda: _layers(head))
        face, hair, ground = cv2.split(look_up(layers, places))
        cheeks = regions.region_mask(points, LIT_SKIN, shape_hw)
        to_edge = (len(head.rgb) - places[..., 1]) / face_px
        face = face * ramp(to_edge, 0, EDGE_FADE)

        width = WIDTHS[sex] + WIDTH_PER_BUILD * (options.weight + build_of(options.future))
        body = painter.bundle.model("body", Body).placed(Placement.of(points, head.mesh.mean_shape), width, shape_hw)
        shade, skin, cover = cv2.split(blur(body, 0.3 + (1.3 - head.fineness) * 0.003 * face_px))
        backdrop, tone = _colour_fields(rgb, ground, cheeks, face_px)
        lit = (luminance(tone) + 1) / (weighted_mean(luminance(tone), cheeks + 1e-9) + 1)
        top = spread(shade * lit) * (TOP_RGB * head.light.white)
        neck = times(tone, shade + (blur(shade, 0.05 * face_px) - shade) * (1 - NECK_RELIEFS[sex]))
        under_chin = blur(np.roll(face, round(SHADOW_DROP * face_px), 0), 0.04 * face_px)
        behind = backdrop + times(times(top + times(neck - top, skin), 1 - CHIN_SHADOW * under_chin) - backdrop, cover)
        # Hair falls behind the neck and shoulders, and runs out where the photo does.
        head_share = np.minimum(face + hair * (1 - cover) * ramp(to_edge, 0, 0.15), 1)
        behind += times(rgb - behind, head_share * (1 - in_photo))
        return cls(grid, behind if head.toning is None else toned(head, behind), head_share * in_photo, _noise(head))

    def under(self, excerpt: Excerpt, aged: np.ndarray) -> np.ndarray:
        view, size_wh = self.frame.inverse() @ excerpt.frame, aged.shape[1::-1]
        behind, share = (resample(plane, view, size_wh) for plane in (self.behind, self.head_share))
        grain = np.random.default_rng(0).standard_normal(share.shape, np.float32)
        behind += spread(blur(grain, 0.5) * (self.noise / max(view.scale, 1)))
        return cv2.convertScaleAbs(np.maximum(behind + times(aged - behind, share), 0))


def is_clear(head: Head) -> bool:
    """Whether the head can be cut out: a hand on the face would be left without its arm."""
    return bool(np.sum(head.on_field(Part.COVER) > 0.3) < MOST_COVER * (head.face_px / head.field[0].scale) ** 2)


def _layers(head: Head) -> np.ndarray:
    """Return, over the view: the face with its ears; what stays behind it; and the background alone.

    Beside the top of the head the background stays, so that no cut through hair shows there.
    """
    face, hat = (
        fitted_mask(head.parsing, head.levels, head.face_px, *parts) for parts in (FRONT_PARTS, [Part.HEADWEAR])
    )
    oval = regions.region_mask(head.points, [regions.OVAL], face.shape)
    face = np.maximum(face, blur(grown(oval, -0.03 * head.face_px), 0.006 * head.face_px))
    hair, body, person = (
        head.parsing.seen_through(Frame(0, 1), face.shape, *parts)
        for parts in ([Part.HAIR], [Part.NECK, Part.CLOTHES, Part.COVER], list(Part)[1:])
    )
    above = ramp(head.places_on(Frame(0, 1), face.shape).imag, *BACKGROUND_ENDS)
    kept = above * ramp(blur(body, 0.04 * head.face_px), 0.35, 0.03)
    kept = np.maximum(kept, np.maximum(hat, ramp(blur(hair + face, 0.01 * head.face_px), 0.5, 0.95) * (1 - body)))
    matte = HairMatte.of_scalp(head)
    kept[matte.box.slices] = np.maximum(kept[matte.box.slices], matte.alpha)
    return cv2.merge([face, kept, ramp(person, 0.2, 0.02)])


def _colour_fields(rgb: np.ndarray, ground: np.ndarray, cheeks: np.ndarray, face_px: float) -> list[np.ndarray]:
    """Return the background out of focus, and the skin's tone, each carried over the whole picture."""
    small_hw = Box.whole(rgb.shape).zoomed_hw(min(COARSE_FACE_PX / face_px, 1))
    small, ground, cheeks = (resized(plane, small_hw).clip(0) for plane in (rgb, ground, cheeks))
    unit = face_px * small_hw[0] / len(rgb)
    return [
        resized(local_mean(small, weight + 1e-7, FIELD_BLUR * unit), rgb.shape)
        for weight in (grown(ground, -0.03 * unit), cheeks)
    ]


def _noise(head: Head) -> float:
    cheeks = regions.region_mask(head.points, regions.CHEEKS, head.rgb.shape) > 0.5
    levels = luminance(head.rgb)
    return NOISE_PER_MEDIAN * float(np.median(np.abs(levels - blur(levels, 1.0))[cheeks])) if cheeks.any() else 0.0
