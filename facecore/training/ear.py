"""Align and average the ears of London's three-quarter photos."""

from pathlib import Path

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.finder import require_faces
from facecore.geometry.align import Frame, resample
from facecore.geometry.filters import blur, grown, log_levels, luminance, ramp
from facecore.geometry.warp import look_up, pixel_places
from facecore.photo import load_photo
from facecore.pose.render.ear import EAR_WINDOW, ROOT, MeanEar, cheek_colour
from facecore.pose.render.portrait import COARSE, Portrait
from facecore.training import datasets

PORTRAIT_PX = 512
BARE_SHARE = 0.6  # of the ears, those with the least hair over them
AVERAGED = 30  # of those, the ones most like the mean
ROUNDS = 4
LOBE_END_PX = (94, 89)
HAIR_TO_SKIN = (0.5, 0.72)  # brightness over the cheek's
OUTLINE = ((36, 57), (46, 76), -18)  # an ellipse round the ear, in the window's pixels: centre, axes, tilt


def _ear(photo: np.ndarray, bundle: Bundle) -> np.ndarray:
    """Return the left ear's colour over the cheek's, with its skin mask as a fourth channel."""
    portrait = Portrait.of(require_faces(photo)[0], PORTRAIT_PX, bundle)
    view = Frame(complex(*portrait.photographed[ROOT, :2].mean(0)), 1) @ EAR_WINDOW.frame
    size = (EAR_WINDOW.side_px,) * 2
    rgb = resample(portrait.rgb, portrait.frame.inverse() @ view, size)
    skin = resample(portrait.skin, COARSE.frame.inverse() @ view, size)
    return np.dstack([rgb / cheek_colour(portrait, 0), skin]).astype(np.float32)


def _relief(ear: np.ndarray) -> np.ndarray:
    levels = log_levels(luminance(ear[..., :3] * 128))
    return cv2.convertScaleAbs(np.clip(levels - blur(levels, 6), -0.5, 0.5), alpha=250, beta=128)


def _aligned(ear: np.ndarray, mean: np.ndarray, area: np.ndarray, *, supple: bool) -> tuple[float, np.ndarray]:
    """Return an ear's likeness to the mean, and the ear shifted, then bent, onto it."""
    left, top, width, height = cv2.boundingRect(area)
    scores = cv2.matchTemplate(
        _relief(ear), _relief(mean)[top : top + height, left : left + width], cv2.TM_CCOEFF_NORMED
    )
    places = pixel_places(area.shape)
    ear = look_up(ear, places + np.float32(np.subtract(cv2.minMaxLoc(scores)[3], (left, top))))
    if supple:
        flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        flow.setFinestScale(0)
        ear = look_up(ear, places + blur(flow.calc(_relief(mean), _relief(ear), None), 2.0))  # type: ignore[call-overload]
    return float(np.corrcoef(_relief(ear)[area > 0], _relief(mean)[area > 0])[0, 1]), ear


def build_ear(data: Path, bundle: Bundle) -> None:
    ears = []
    for record in datasets.london(data, view="neutral_*_3quarter"):
        photo = load_photo(data / record.file)
        ears.append(_ear(photo[:, ::-1] if "left" in record.file else photo, bundle))
    area = cv2.ellipse(np.zeros(ears[0].shape[:2], np.uint8), OUTLINE, 1, cv2.FILLED)
    ears = sorted(ears, key=lambda ear: -ear[area > 0, 3].mean())[: round(BARE_SHARE * len(ears))]
    mean = np.mean(ears, axis=0)
    for round_number in range(2 * ROUNDS):
        fits = sorted((_aligned(ear, mean, area, supple=round_number >= ROUNDS) for ear in ears), key=lambda f: -f[0])
        mean = np.median([ear for _, ear in fits[:AVERAGED]], axis=0)
    # The mean ear stands against dark hair; it joins the cheek and the neck by a fade.
    brightness = luminance(mean[..., :3].astype(np.float32))
    skin = np.maximum(ramp(brightness, *HAIR_TO_SKIN), grown(area, -6))
    alpha = skin * ramp(blur(grown(area, 6).astype(np.float32), 3.0), 0.05, 0.9)
    alpha *= ramp(pixel_places(area.shape)[..., 1], *LOBE_END_PX)
    bundle.write_model("pose.ear", MeanEar(mean[..., :3], alpha), ["london"])
