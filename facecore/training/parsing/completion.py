"""Add to a head's labels what no data set marks: teeth, clear lenses and beards."""

import dataclasses

import cv2
import numpy as np

from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.filters import blur, grown, local_mean, log_levels
from facecore.geometry.warp import pixel_places
from facecore.training.parsing.heads import LabelledHead
from facecore.training.parsing.manual import ANY_FACE, NECK_OR_BEARD, NOT_HAIR, SKIN_OR_BEARD, UNKNOWN

BEARD_FROM_AGE = 17
BEARD_CHANCES = 0.3, 0.6  # between them, skin and beard are both allowed
BEARD_DARKER = 0.2, 0.7  # log brightness below the cheek's: the same, beside a sure beard
SIDEBURN_WIDTH = 0.06  # face heights
BEARD_DOUBT, THROAT_Y = 0.14, 0.75  # face heights round a sure beard, and down the neck, where both are allowed too
GLASSES_REACH = 0.16  # face heights up and down
RIM_WIDTH, CLEAR_LENS_DARKER = 0.024, 0.6  # face heights; log brightness
TEETH_DARKER, TEETH_REDDER = 0.55, 0.03  # than the skin, at most, in log levels


def may_have_beard(head: LabelledHead) -> bool:
    return head.male and head.age >= BEARD_FROM_AGE


def where_glasses_lie(head: LabelledHead) -> np.ndarray:
    places = head.frame.inward(pixel_places(head.rgb.shape))
    return np.abs(places[..., 1] - head.shape[np.ravel(regions.EYES), 1].mean() - 0.03) < GLASSES_REACH


def with_teeth(head: LabelledHead) -> LabelledHead:
    """Teeth are what is pale between the lips, and less red than the skin."""
    skin, labels = head.labels == Part.SKIN, head.labels.copy()
    if skin.any():
        red, green, _ = cv2.split(log_levels(head.rgb))
        pale = (green > np.median(green[skin]) - TEETH_DARKER) & (
            red - green < np.median((red - green)[skin]) + TEETH_REDDER
        )
        labels[(labels == Part.MOUTH) & pale] = Part.TEETH
    return dataclasses.replace(head, labels=labels)


def with_lenses(head: LabelledHead) -> LabelledHead:
    """The masks give glasses whole. Inside their rim, a lens is clear if the cheek behind it is about as bright."""
    glasses, skin, labels = head.labels == Part.GLASSES, head.labels == Part.SKIN, head.labels.copy()
    inner = grown(glasses.view(np.uint8), -RIM_WIDTH * head.frame.scale) > 0
    if inner.any() and skin.any():
        levels = log_levels(head.rgb[..., 1])
        if np.median(levels[skin]) - np.median(levels[inner]) < CLEAR_LENS_DARKER:
            labels[inner] = Part.LENS
    return dataclasses.replace(head, labels=labels)


def with_beard(head: LabelledHead, chance: np.ndarray) -> LabelledHead:
    """Mark a beard, given its chance at each pixel. It lies below the eyes, and may hang over the neck."""
    points, (x, y) = head.frame.outward(head.shape), head.frame.inward(pixel_places(head.rgb.shape)).transpose(2, 0, 1)
    bare, cheeks, face = (
        regions.region_mask(points, outlines, x.shape) > 0.5
        for outlines in ([regions.LIPS, regions.NOSE, *regions.CHEEKS], regions.CHEEKS, [regions.OVAL])
    )
    at_sides = grown(face.view(np.uint8), -SIDEBURN_WIDTH * head.frame.scale) == 0
    below = (y - head.shape[regions.NOSE_BRIDGE, 1] > np.where(at_sides, 0.08, 0.2)) & ~bare
    hanging = (y > head.shape[regions.LIPS, 1].mean()) & (np.abs(x - head.shape[regions.CHIN, 0]) < 0.25)
    sure = below & (chance > BEARD_CHANCES[1])
    beside = below & (grown(sure.view(np.uint8), BEARD_DOUBT * head.frame.scale) > 0)
    # The teacher's patches are coarse, so round a beard's rim brightness has a say.
    levels = blur(log_levels(head.rgb[..., 1]), 1.0)
    darker = local_mean(levels, cheeks.astype(np.float32) + 1e-6, 0.05 * head.frame.scale) - levels
    sure |= beside & (darker > BEARD_DARKER[1]) & face
    labels, possible = (
        head.labels.copy(),
        sure | (below & (chance > BEARD_CHANCES[0])) | (beside & (darker > BEARD_DARKER[0])),
    )
    labels[possible & (head.labels == Part.SKIN)] = SKIN_OR_BEARD
    labels[possible & (head.labels == Part.NECK) & (y < THROAT_Y)] = NECK_OR_BEARD
    doubted = np.isin(labels, (SKIN_OR_BEARD, NECK_OR_BEARD, ANY_FACE))
    labels[sure & (doubted | (hanging & np.isin(labels, (Part.HAIR, UNKNOWN, NOT_HAIR))))] = Part.BEARD
    return dataclasses.replace(head, labels=labels)
