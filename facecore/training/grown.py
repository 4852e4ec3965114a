"""Composites for a child who grows up: an adult's neck and shoulders, and rows of teeth. Each averages many people."""

from pathlib import Path

import cv2
import numpy as np

from facecore.aging.render.bust import BODY, BODY_FACE_PX, BODY_HW, Body
from facecore.aging.teeth import ROW, ROW_FACE_PX, ROW_HW, UPPER_LIP, Teeth, brightest_teeth
from facecore.bundle import Bundle
from facecore.face.finder import faces_in
from facecore.face.parsing import Parsing
from facecore.face.parts import FACE_PARTS, Part
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, resample
from facecore.geometry.filters import blur, grown, local_mean, luminance, ramp
from facecore.geometry.warp import look_up, pixel_places
from facecore.photo import load_photo
from facecore.training.composite import SHARPENING, flowed_together
from facecore.training.datasets import matching_files
from facecore.training.skin.portraits import Portrait, read_portraits

SITTERS = "029 031 033 045 063 117 137 141"  # of the London set, with short hair and like collars
NECK_HALF_WIDTH, JAW_ANGLE_Y = 0.335, 0.5  # face heights; higher up, the neck is hidden and is drawn as a column
COLLAR_Y, COLLAR_RADII, COLLAR_WIDTH = 0.6, (0.375, 0.25), 0.045  # face heights
BROADENING = 1.45  # the parser sees a face height to either side, and the shoulders must fill that
SKIN_RELIEF = 1.4  # a mean neck, in a studio, is flatter than any in a room
CLOTH_RELIEF = 4.0  # folds show more on dark cloth than on the sitters' white
SMILES_PER_ROW, MOST_TURN = 16, 8
TEETH_AGES = {"adult": (22, 35), "milk": (3, 7)}
ROW_END = 0.074, 0.064  # face heights below the lip
ROW_HEIGHTS = {"adult": 1.0, "milk": 1.35}  # milk teeth are drawn long enough to hide an adult's


def build_body(data: Path, bundle: Bundle) -> None:
    files = (matching_files(data, f"london/neutral_front/{number}*.jpg")[0] for number in SITTERS.split())
    layers = [_body(load_photo(data / file), bundle) for file in files]
    aligned = flowed_together(layers, lambda layer: layer[..., 2:] @ [50, 120], 0.03 * BODY_FACE_PX)
    x, y = BODY.outward(pixel_places(BODY_HW)).astype(np.float32).transpose(2, 0, 1)
    beyond = x - x.clip(-COLLAR_RADII[0], COLLAR_RADII[0])
    places = BODY.inward(np.dstack([x - beyond * (1 - 1 / BROADENING), y])).astype(np.float32)
    on_skin, on_cloth, _, cover = cv2.split(look_up(np.mean(aligned, axis=0), places))
    cover = ramp(blur(cover, 4.0), 0.45, 0.55)
    # The sitters' collars are wide and never line up, so a crew neck is drawn.
    outside = (np.hypot(x / COLLAR_RADII[0], np.maximum(y - COLLAR_Y, 0) / COLLAR_RADII[1]) - 1) * COLLAR_RADII[1]
    skin = np.maximum(ramp(outside, 0.004, -0.004), ramp(y, COLLAR_Y - 0.02, COLLAR_Y - 0.03))
    rim = np.pad(cover, ((0, 60), (60, 60)), "edge")
    rounding = ramp(blur(rim, 0.07 * BODY_FACE_PX)[:-60, 60:-60], 0.3, 1.0)
    seam, knit = np.exp(-(((outside - COLLAR_WIDTH) / 0.006) ** 2)), np.random.default_rng(0).normal(size=BODY_HW)
    on_cloth *= (1.25 - 0.3 * rounding) * (1 - 0.3 * seam) * (1 + 0.12 * blur(knit, 0.6)) * (1 + 0.6 * (0.9 - y))
    on_skin = on_skin**SKIN_RELIEF * (0.72 + 0.28 * rounding) * (1 - 0.25 * ramp(outside, -0.025, 0) * (y > COLLAR_Y))
    bundle.write_model("body", Body(on_cloth + (on_skin - on_cloth) * skin, skin, cover), ["london"])


def _body(photo: np.ndarray, bundle: Bundle) -> np.ndarray:
    face = faces_in(photo, bundle)[0]
    view, parsing = Frame(face.frame.origin, face.frame.scale) @ BODY, face.prepared(Parsing.of, bundle)
    rgb = resample(photo, view, BODY_HW[::-1]).astype(np.float32)
    x, y = BODY.outward(pixel_places(BODY_HW)).astype(np.float32).transpose(2, 0, 1)
    head, neck, clothes = (
        resample(parsing.chance(*parts), parsing.frame.inverse() @ view, BODY_HW[::-1])
        for parts in ((*FACE_PARTS, Part.EARS, Part.HAIR), [Part.NECK], [Part.CLOTHES])
    )
    column = ramp(np.abs(x), NECK_HALF_WIDTH + 0.01, NECK_HALF_WIDTH - 0.01) * (y < 0.6) * (y > 0.02)
    cover = np.maximum(column, np.minimum(neck + clothes + head, 1) * ramp(y, JAW_ANGLE_Y - 0.15, JAW_ANGLE_Y))
    cloth = ramp(rgb[..., 0] - rgb[..., 2], 14, 4) * grown(clothes, 3) * (y > 0.4)
    levels, bare = luminance(rgb), grown(ramp(neck, 0.5, 0.9) * (1 - cloth), -2)
    cheeks = regions.region_mask(view.inward(face.landmarks), [*regions.CHEEKS, regions.CHIN_PAD], BODY_HW)
    inner = grown(cloth * ramp(clothes, 0.5, 0.9), -2)
    on_skin, on_cloth = (
        (near := local_mean(levels, known + 1e-9, 2.0)) + (levels - near) * known for known in (bare, inner)
    )
    on_skin /= np.average(levels, weights=cheeks)
    on_cloth = (on_cloth / np.average(levels, weights=inner)) ** CLOTH_RELIEF
    skin = 1 - np.maximum(cloth, (1 - grown(neck + head, 4).clip(0, 1)) * (1 - column) * (y > 0.45))
    return cv2.merge([on_skin, on_cloth, skin, cover]).astype(np.float32)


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
