"""Composites for a child who grows up: an adult's neck and shoulders, and rows of teeth. None shows a real person."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facecore.aging.render.body import BODY, BODY_FACE_PX, BODY_HW, SHADOW_HUE, USUAL_LEVEL, Bodies
from facecore.aging.teeth import ROW, ROW_FACE_PX, ROW_HW, UPPER_LIP, Teeth, brightest_teeth
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.finder import faces_in
from facecore.face.parsing import Parsing
from facecore.face.parts import FACE_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, resample
from facecore.geometry.filters import blur, grown, local_mean, luminance, ramp, spread, times
from facecore.geometry.warp import look_up, pixel_places
from facecore.photo import load_photo
from facecore.training.composite import SHARPENING, flowed_together
from facecore.training.datasets import matching_files
from facecore.training.skin.portraits import Portrait, read_portraits

NECK_SITTERS = {"female": "009 019 027 081 097 113 139", "male": "029 031 045 063 117 141"}  # of the London set
NECK_HALF_WIDTHS, NECK_Y = {"female": 0.255, "male": 0.28}, 0.56  # face heights; and where a sitter's is measured
# Averaging dulls relief. For each blur in face heights, how much of what it removes is added again.
RELIEFS = {0.006: 0.8, 0.03: 0.3, 0.1: 0.2}
COLLAR_SHADOW, ROUNDING = 0.4, 0.2  # log brightness
CRISPNESS, SHADOW_LIFT, WEAVE = 0.6, 0.55, 0.07
COLLAR_END = 0.5  # face heights from the middle
FLARE_HEIGHT = 0.06  # face heights over which the neck widens into the collar
SMILES_PER_ROW, MOST_TURN = 16, 8
TEETH_AGES = {"adult": (22, 35), "milk": (3, 7)}
ROW_END = 0.074, 0.064  # face heights below the lip
ROW_HEIGHTS = {"adult": 1.0, "milk": 1.35}  # milk teeth are drawn long enough to hide an adult's


@dataclass(frozen=True)
class Top:
    """Collars never line up, so each top is cut from one synthetic portrait, by its blue."""

    file: str
    nape: tuple[float, float]  # midway between the collar's highest points, in the portrait's face heights
    zoom: tuple[float, float]  # across and down
    collar: tuple[float, float]  # the right of those points, on the body
    drops: tuple[float, ...]  # at the left shoulder, those two points and the right shoulder, to sit it level
    broadening: float  # of the shoulders
    least_blue: float  # levels of blue over red
    relief: float  # folds show more on dark cloth than on pale


TOPS = {
    "female": Top(
        "faker/female/93.jpg", (-0.04, 0.365), (0.94, 0.8), (0.338, 0.55), (0.08, 0.015, -0.025, 0.06), 1.3, 28, 1.3
    ),
    "male": Top("faker/male/87.jpg", (0.0, 0.385), (0.91, 0.92), (0.29, 0.44), (0, 0, 0, 0), 1.1, 8, 2.0),
}


def build_body(data: Path, bundle: Bundle) -> None:
    bundle.write_model("body", Bodies(**{sex: _body(data, sex, bundle) for sex in TOPS}), ["faker", "london"])


def _body(data: Path, sex: str, bundle: Bundle) -> np.ndarray:
    half_width, top = NECK_HALF_WIDTHS[sex], TOPS[sex]
    files = (matching_files(data, f"london/neutral_front/{number}*.jpg")[0] for number in NECK_SITTERS[sex].split())
    necks = [_neck(faces_in(load_photo(data / file), bundle)[0], half_width, bundle) for file in files]
    neck = np.median(flowed_together(necks, lambda logs: 170 + 150 * luminance(logs), 0.03 * BODY_FACE_PX), axis=0)
    x, y = cv2.split(BODY.outward(pixel_places(BODY_HW)).astype(np.float32))
    # The studio's lamps glint beside the neck, and its colour is to come from the photo alone.
    levels, smooth = luminance(neck), blur(luminance(neck), 0.03 * BODY_FACE_PX)
    levels += (smooth - levels) * 0.7 * ramp(np.abs(x), half_width - 0.08, half_width)
    levels += sum(gain * (levels - blur(levels, reach * BODY_FACE_PX)) for reach, gain in RELIEFS.items())
    hues = blur(neck - spread(luminance(neck)), 1.0)
    neck = hues - blur(hues, 0.1 * BODY_FACE_PX)
    shade, cloth = _top(faces_in(load_photo(data / top.file), bundle)[0], top)
    collar_x, collar_y = top.collar
    flare = (collar_x - half_width) * np.exp(np.minimum(y - collar_y, 0.1) / FLARE_HEIGHT)
    column = ramp(np.abs(x) - flare - 0.2 * np.minimum(y - 0.45, 0) ** 2, half_width + 0.005, half_width - 0.005)
    below_collar = np.maximum.accumulate(cloth, axis=0)
    column = np.maximum(column * (np.abs(x) < collar_x + 0.01), grown(below_collar, -2) * (np.abs(x) < COLLAR_END))
    levels -= ROUNDING * ramp(blur(np.maximum(column, cloth), 0.05 * BODY_FACE_PX), 1, 0.4)
    shadow = np.roll(blur(cloth, 0.02 * BODY_FACE_PX) + blur(cloth, 0.05 * BODY_FACE_PX), 3, axis=0)
    rgb = np.exp(neck + spread(levels - COLLAR_SHADOW * shadow) * SHADOW_HUE)
    cover = np.maximum(cloth, column * ramp(y, 0.01, 0.03))
    skin = (1 - cloth) * grown(column, 2)
    rgb = spread(shade) + times(rgb - spread(shade), skin)
    planes = np.dstack([times(rgb, grown(cover, 4)) * USUAL_LEVEL, 255 * skin, 255 * cover])
    return np.rint(planes).clip(0, 255).astype(np.uint8).transpose(2, 0, 1).copy()


def _neck(face: Face, half_width: float, bundle: Bundle) -> np.ndarray:
    """Return the log of a neck's colour beside the cheeks', at a given width, carried on behind the chin and shirt."""
    view, parsing = Frame(face.frame.origin, face.frame.scale) @ BODY, face.prepared(Parsing.of, bundle)
    rgb = resample(face.photo, view, BODY_HW[::-1]).astype(np.float32)
    x, y = cv2.split(BODY.outward(pixel_places(BODY_HW)).astype(np.float32))
    head, neck = (
        parsing.seen_through(view, BODY_HW, *parts) for parts in ((*FACE_PARTS, Part.EARS, Part.HAIR), [Part.NECK])
    )
    bare = grown(ramp(rgb[..., 0] - rgb[..., 2], 10, 18) * ramp(head, 0.3, 0.1) * (y > 0.3), -4)
    cheeks = regions.region_mask(view.inward(face.landmarks), [*regions.CHEEKS, regions.CHIN_PAD], BODY_HW)
    logs = np.log((rgb + 1) / (np.average(rgb, (0, 1), cheeks) + 1)).astype(np.float32)
    near = local_mean(logs, bare + 1e-9, 2.0)
    across = x[0, (neck + head * (np.abs(x) < 0.2))[round(NECK_Y * BODY_FACE_PX)] > 0.5]
    places = np.dstack([across.mean() + x * np.ptp(across) / (2 * half_width), y])
    return look_up(near + times(logs - near, bare), BODY.inward(places).astype(np.float32))


def _top(face: Face, top: Top) -> tuple[np.ndarray, np.ndarray]:
    """Return the cloth's brightness beside its usual, and its cover."""
    places = BODY.outward(pixel_places(BODY_HW))
    places[..., 1] -= top.collar[1] + np.interp(places[..., 0], [-1, -top.collar[0], top.collar[0], 1], top.drops)
    beyond = np.maximum(np.abs(places[..., 0]) - COLLAR_END, 0) * np.sign(places[..., 0])
    places[..., 0] -= beyond * (1 - 1 / top.broadening)
    places = places / top.zoom + top.nape
    places = Frame(face.frame.origin, face.frame.scale).outward(places).astype(np.float32)
    rgb = look_up(blur(face.photo.astype(np.float32), 0.5), places, cv2.INTER_CUBIC).clip(0)
    blue = blur(rgb[..., 2] - rgb[..., 0], 0.8) > top.least_blue
    outlines = cv2.findContours(grown(grown(blue.view(np.uint8), -2), 2), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    pieces = [outline for outline in outlines if cv2.contourArea(outline) > 0.2 * BODY_FACE_PX**2]
    cloth = ramp(blur(cv2.drawContours(np.zeros(BODY_HW, np.float32), pieces, -1, 1, -1), 2.0), 0.4, 0.9)
    levels, inner = luminance(rgb), grown(cloth, -1)
    near = local_mean(levels, inner + 1e-9, 1.5)
    shade = ((near + (levels - near) * inner) / np.average(levels, weights=inner)) ** top.relief
    shade /= np.minimum(blur(shade, 2.5) + 0.15, 1) ** SHADOW_LIFT  # one portrait is in full sun
    weave = blur(np.random.default_rng(0).standard_normal(BODY_HW, np.float32), 0.7)
    return (shade + CRISPNESS * (shade - blur(shade, 2.0))) * (1 + WEAVE * weave), cloth


def build_teeth(work: Path, bundle: Bundle) -> None:
    frontal = [
        (one.share_of(Part.TEETH), one.age, _row(one))
        for one in read_portraits(work, ["omi"], bundle)
        for placement in [Placement.of(one.landmarks, one.mesh.mean_shape)]
        if max(abs(placement.yaw), abs(placement.pitch)) <= MOST_TURN
    ]
    down, rows = ROW.outward(pixel_places(ROW_HW))[..., 1], {}
    for name, (least, most) in TEETH_AGES.items():
        widest = sorted((one for one in frontal if least <= one[1] <= most), key=lambda one: -one[0])[:SMILES_PER_ROW]
        layers = [layer for *_, row in widest for layer in (row, row[:, ::-1].copy())]
        mean = np.mean(flowed_together(layers, lambda layer: 200 * layer[..., 1], 0.006 * ROW_FACE_PX), axis=0)
        mean = look_up(mean, pixel_places(ROW_HW) / np.array([1, ROW_HEIGHTS[name]], np.float32), cv2.INTER_CUBIC)
        rgb, inside = mean[..., :3], ramp(mean[..., 3], 0.1, 0.5)
        rows[name] = np.dstack([rgb + SHARPENING * (rgb - blur(rgb, 2.0)), inside * ramp(down, *ROW_END)])
    bundle.write_model("teeth", Teeth(**rows), ["omi"])


def _row(one: Portrait) -> np.ndarray:
    frame = Placement.of(one.landmarks, one.mesh.mean_shape).frame
    lip, places = frame.inward(one.landmarks[UPPER_LIP]), ROW.outward(pixel_places(ROW_HW))
    places[..., 0] += lip[5, 0]
    places[..., 1] += np.interp(places[..., 0], lip[:, 0], lip[:, 1])
    places = frame.outward(places).astype(np.float32)
    row = look_up(one.rgb, places, cv2.INTER_CUBIC).astype(np.float32)
    teeth, gap = (
        look_up(one.parsing.chance(part), one.parsing.frame.inward(places).astype(np.float32))
        for part in (Part.TEETH, Part.MOUTH)
    )
    return np.dstack([row / (np.average(row, (0, 1), brightest_teeth(row, teeth)) + 1), teeth + gap])
