"""Stand a grown child's head on an adult's neck and shoulders, in the photo's own light."""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.predict.futures import build_of
from facecore.aging.render.body import Bodies, Seat, Sitter
from facecore.aging.render.change import Canvas, Excerpt, toned
from facecore.aging.render.cutout import Cutout
from facecore.aging.render.repaint import Painter
from facecore.geometry.align import Frame, Placement, resample
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, local_mean, ramp, resized, spread, times
from facecore.geometry.warp import look_up, pixel_places

COARSE_FACE_PX = 56  # for light and colour
EDGE_FADE = 0.03  # face heights above the photo's lower edge, over which the view takes over from the photo
WIDTH_PER_BUILD = 0.12
FILL_REACH = 0.025  # face heights over which the head's colours are averaged, to go on where the photo lacks them
JAW_ROUNDING, SOFTEST_BODY = 0.013, 0.0015  # face heights
NECK_EMERGES = 0.15, 0.35  # face heights down the body; higher up, the hair beside a turned face hides it
NAPE_SHADE = 0.6  # of the hair's brightness
GRAIN_PX = 0.7


@dataclass(frozen=True, eq=False)
class Bust:
    """What takes the place of all but the head. Planes lie over a box of the photo, which may go on below it."""

    frame: Frame  # from the planes' pixels to the photo's
    kept: np.ndarray  # the share of each pixel that the aged photo gives
    rest: np.ndarray  # what is added to that
    noise: float  # grey levels

    @classmethod
    def of(cls, painter: Painter, canvas: Canvas, flow: np.ndarray, landmarks: np.ndarray, box: Box) -> "Bust":
        """`landmarks` are the grown face's, in the photo."""
        head, options = painter.head, painter.options
        cutout = painter.picture.cutout.get(None, lambda: Cutout.of(painter.face, head, box))
        shape_hw, grid = box.grid(head.view.scale)
        coarse_hw, coarse = box.grid(painter.face.frame.scale / COARSE_FACE_PX)

        places = cv2.transform(pixel_places(shape_hw), (head.view.inverse() @ grid).matrix)
        last_row, to_field = len(head.rgb) - 2, head.field[0].inverse().matrix
        in_photo = ramp(places[:, :1, 1], last_row, last_row - EDGE_FADE * head.face_px)
        places += look_up(flow, cv2.transform(places, to_field))  # a chin may grow past the photo's edge
        rgb = look_up(canvas.rgb, places, border=cv2.BORDER_REFLECT)
        face, share, trust = cv2.split(look_up(cutout.outlines, places))
        skin, hair, neck = cv2.split(look_up(cutout.regions, cv2.transform(resized(places, coarse_hw), to_field)))
        sitter = Sitter(resized(rgb, coarse_hw), resized(face, coarse_hw), skin, hair, neck)

        width = 1 + WIDTH_PER_BUILD * (options.weight + build_of(options.future))
        seat = Seat.under(Placement.of(coarse.inward(landmarks), head.mesh.mean_shape), width, coarse_hw)
        rows, body, bare, cover = _lit_body(painter, seat, sitter, shape_hw)
        skin_rgb, hair_rgb = (local_mean(sitter.rgb, part + 1e-7, FILL_REACH * seat.face_px) for part in (skin, hair))
        backdrop = resized(cutout.backdrop, coarse_hw, cv2.INTER_CUBIC)
        rest = resized(_over(NAPE_SHADE * hair_rgb, backdrop, seat.nape(hair)), shape_hw)
        rest[rows] = _over(body, rest[rows], cover)
        # Over the neck the jaw has no outline: it turns under, into its own shadow. Hair falls behind the body.
        jaw = face[rows] * (1 - bare * ramp(blur(face[rows], JAW_ROUNDING * head.face_px), 0.95, 0.35))
        share[rows] += (jaw - share[rows]) * cover * resized(ramp(seat.places[..., 1], *NECK_EMERGES), shape_hw)[rows]
        fill = resized(_over(skin_rgb, hair_rgb, ramp(sitter.face - hair, -0.3, 0.1)), shape_hw)
        rest = _over(_over(rgb, fill, trust), rest, share)
        if head.toning is not None:
            rest, rgb = toned(head, rest), toned(head, rgb)
        kept = share * trust * in_photo
        return cls(grid, kept, rest - times(rgb, kept), cutout.noise)

    def under(self, excerpt: Excerpt, aged: np.ndarray) -> np.ndarray:
        view, size_wh = self.frame.inverse() @ excerpt.frame, aged.shape[1::-1]
        rest, kept = (resample(plane, view, size_wh) for plane in (self.rest, self.kept))
        grain = np.random.default_rng(0).random(kept.shape, np.float32) - 0.5
        rest += spread(blur(grain, GRAIN_PX) * (1 - kept) * (12**0.5 * self.noise / max(view.scale, 1)))
        rest += times(aged, kept)
        return cv2.convertScaleAbs(np.maximum(rest, 0, out=rest))


def _lit_body(
    painter: Painter, seat: Seat, sitter: Sitter, shape_hw: tuple[int, int]
) -> tuple[slice, np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows that hold the body, and in them its colour, its skin and its cover."""
    head, sex = painter.head, painter.face.sex
    rows, shade, skin, cover = seat.placed(getattr(painter.bundle.model("body", Bodies), sex), shape_hw)
    on_skin, on_top = (resized(plane, shape_hw)[rows] for plane in seat.lights(sitter, head.light, sex))
    rgb = shade * _over(on_skin, on_top, skin) + head.light.black
    return rows, blur(rgb, 0.2 + (1 - head.fineness) * SOFTEST_BODY * head.face_px), skin, cover


def _over(front: np.ndarray, back: np.ndarray, cover: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.blendLinear(front, back, cover, 1 - cover))
