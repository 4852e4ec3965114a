"""People's masks, from CelebAMask-HQ and Figaro1k, in the parser's terms."""

from pathlib import Path

import numpy as np
from PIL import Image

from facecore.face.parts import Part
from facecore.training.datasets import Record

# A label is a Part, or one of these, which leave a choice of parts open.
NOT_HAIR, SKIN_OR_BEARD, NECK_OR_BEARD, ANY_FACE, UNKNOWN = range(len(Part), len(Part) + 5)
CELEBAMASK_PARTS = np.array(
    [
        Part.OTHER,
        *[Part.SKIN] * 2,
        Part.GLASSES,
        *[Part.EYES] * 2,
        *[Part.BROWS] * 2,
        *[Part.EARS] * 2,
        Part.MOUTH,
        *[Part.LIPS] * 2,
        Part.HAIR,
        Part.HEADWEAR,
        *[Part.CLOTHES] * 2,
        Part.NECK,
        Part.CLOTHES,
    ],
    np.uint8,
)


def manual_labels(data: Path, record: Record) -> np.ndarray | None:
    """Return a label for each pixel of a photo, or None if its set has no masks."""
    photo = data / record.file
    masks = photo.parents[1] / "masks"
    if record.file.startswith("celebamask"):
        return CELEBAMASK_PARTS[np.asarray(Image.open(masks / f"{photo.stem}.png"))]
    if record.file.startswith("figaro"):
        hair = np.asarray(Image.open(masks / photo.name.replace("org.jpg", "gt.pbm")))
        return np.where(hair, Part.HAIR, NOT_HAIR).astype(np.uint8)
    return None
