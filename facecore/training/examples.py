"""The example portraits. Each face averages several people, so that it shows nobody."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.errors import FacecoreError
from facecore.face.masks import Masks
from facecore.face.parsing import Parsing
from facecore.geometry import regions
from facecore.geometry.align import Placement, Window
from facecore.geometry.filters import luminance
from facecore.geometry.mesh import Mesh
from facecore.photo import load_photo, save_photo
from facecore.training.composite import CroppedHead, portrait
from facecore.training.labels import read_labels

PORTRAIT = Window(2.1, 768, drop=-0.02)
STUDIO_SKIN_RGB, STUDIO_BLACK = np.array([208, 160, 138]), np.array([44, 33, 30])
GROUP = "3-smiling-woman", "2-man"
GROUP_CROP = np.s_[:652, 80:-80]  # ends above the place where the shoulders would meet


@dataclass(frozen=True)
class Recipe:
    """Sitters are named by how their files begin. Theirs are heads with like hair, which average without ghosts."""

    folder: str
    sitters: str
    body: str | None  # the London sitter who lends a neck and shirt; a child gets no adult's body
    window: Window = PORTRAIT
    saturation: float = 1.0


RECIPES = {
    "1-woman": Recipe("london/neutral_front", "009 011 083 107", "009"),
    "2-man": Recipe("london/neutral_front", "037 043 061 137", "137"),
    "3-smiling-woman": Recipe("london/smiling_front", "087 099 127 135", "009"),
    "4-young-man": Recipe("london/neutral_front", "031 063 117 141", "141"),
    "5-child": Recipe(
        "fgnet/images", "010A06 031A07 042A10 046A08 058A05 066A07 080A06 081A08", None, Window(1.9, 512, drop=-0.2)
    ),
    "6-older-woman": Recipe("faker/female", "15. 33. 93. 96.", "107", Window(2.1, 576, drop=-0.02), 0.72),
}


def build_examples(data: Path, work: Path, bundle: Bundle) -> None:
    """Write the portraits to a folder beside the bundle."""
    folder = bundle.folder.parent / "examples"
    folder.mkdir(exist_ok=True)
    meshes = {
        label.record.file: label.mesh
        for source in ("london", "fgnet", "faker")
        for label in read_labels(data, work, source)
        if label.mesh is not None
    }

    def head_of(start: str, window: Window) -> CroppedHead:
        file = next((file for file in meshes if file.startswith(start)), None)
        if file is None:
            raise FacecoreError(f"The examples need {start}*, which is missing from {data} or has no mesh.")
        sitter = cropped_head(load_photo(data / file), meshes[file], window, bundle)
        return _in_studio_light(sitter) if file.startswith("fgnet") else sitter

    pictures: dict[str, np.ndarray] = {}
    for name, recipe in RECIPES.items():
        sitters = [head_of(f"{recipe.folder}/{start}", recipe.window) for start in recipe.sitters.split()]
        body = head_of(f"london/neutral_front/{recipe.body}", recipe.window) if recipe.body else None
        picture = portrait(sitters, recipe.window, body)
        grey = np.dstack([luminance(picture)] * 3)
        pictures[name] = cv2.addWeighted(picture, recipe.saturation, grey, 1 - recipe.saturation, 0)
    pictures["7-two-people"] = np.hstack([pictures[name][GROUP_CROP] for name in GROUP])
    for name, picture in pictures.items():
        save_photo(picture, folder / f"{name}.jpg")


def cropped_head(photo: np.ndarray, landmarks: np.ndarray, window: Window, bundle: Bundle) -> CroppedHead:
    frame = Placement.of(landmarks, bundle.model("mesh", Mesh).mean_shape).frame
    view, rgb = frame @ window.frame, window.crop(photo, frame, cv2.BORDER_REPLICATE)
    masks = Masks.of(Parsing.around(photo, frame, landmarks, bundle).inside(view), rgb, window.side_px / window.side)
    skin = np.minimum(masks.face_skin + masks.body_skin, 1)
    return CroppedHead(rgb.astype(np.float32), view.inward(landmarks)[:, :2], skin, masks.hair)


def _in_studio_light(sitter: CroppedHead) -> CroppedHead:
    """Undo a snapshot's cast and haze: the darkest of the face becomes black, and the cheeks the studio's fair skin."""
    cheeks, face = (
        sitter.rgb[regions.region_mask(sitter.points, outlines, sitter.rgb.shape) > 0.5]
        for outlines in (regions.CHEEKS, [regions.OVAL])
    )
    black, skin = np.percentile(face, 0.3, axis=0), np.median(cheeks, axis=0)
    rgb = STUDIO_BLACK + (sitter.rgb - black) * (STUDIO_SKIN_RGB - STUDIO_BLACK) / np.maximum(skin - black, 1)
    return dataclasses.replace(sitter, rgb=rgb.clip(0, 255).astype(np.float32))
