"""The demo gallery. Each face averages four people; its probe averages their real turned photos."""

from pathlib import Path

import cv2
import numpy as np

from facecore.bundle import Bundle
from facecore.face.finder import require_faces
from facecore.geometry.align import Window
from facecore.geometry.filters import times
from facecore.geometry.regions import OVAL, region_mask
from facecore.photo import load_photo, save_photo
from facecore.training.composite import BACKDROP_RGB, CroppedHead, mean_head, portrait
from facecore.training.examples import cropped_head

WINDOW = Window(2.0, 384, drop=-0.12)
# London sitters with like hair. The first lends the neck and shirt.
BLENDS = {
    "A": "009 011 083 107",
    "B": "137 037 043 061",
    "C": "127 087 099 135",
    "D": "141 031 063 029",
    "E": "005 045 067 119",
    "F": "017 033 101 117",
}
STRANGER = "105 021 125 121"  # unlike the others: two averages of one kind of face are as alike as twins
TURNS = ("neutral_left_3quarter", "neutral_right_3quarter")
PROBED = "ABCE"
GROUP_CROP = np.s_[:, 30:-30]


def build_demo_gallery(data: Path, bundle: Bundle) -> None:
    """Write the people and the probes to a folder beside the bundle."""
    folder = bundle.folder.parent / "demo"

    def blend(sitters: str, view: str) -> np.ndarray:
        photos = [load_photo(next(data.glob(f"london/{view}/{number}_*.jpg"))) for number in sitters.split()]
        heads = [cropped_head(photo, require_faces(photo)[0].landmarks, WINDOW, bundle) for photo in photos]
        return _turned_portrait(heads) if view in TURNS else portrait(heads, WINDOW, heads[0])

    for letter, sitters in BLENDS.items():
        save_photo(blend(sitters, "neutral_front"), folder / "people" / f"Blend_{letter}.jpg")
    for index, letter in enumerate(PROBED):
        save_photo(
            blend(BLENDS[letter], TURNS[index % 2]), folder / "probes" / f"{index + 1}-Blend_{letter}_turned.jpg"
        )
    save_photo(blend(STRANGER, TURNS[0]), folder / "probes" / "5-A_stranger.jpg")
    group = [blend(BLENDS["D"], TURNS[1]), blend(STRANGER, "smiling_front"), blend(BLENDS["F"], "smiling_front")]
    save_photo(np.hstack([picture[GROUP_CROP] for picture in group]), folder / "probes" / "6-A_group.jpg")


def _turned_portrait(sitters: list[CroppedHead]) -> np.ndarray:
    """`portrait` knows where a neck and ears are only from the front, so here those are averaged too."""
    points, first = np.mean([sitter.points for sitter in sitters], axis=0), sitters[0]
    face = region_mask(points, [OVAL], first.skin.shape)
    backdrop = np.full_like(first.rgb, BACKDROP_RGB)
    head, cover = mean_head(sitters, points, face, backdrop, WINDOW.side_px / WINDOW.side)
    whole, _ = mean_head(sitters, points, np.ones_like(face), backdrop, WINDOW.side_px / WINDOW.side)
    shirt = np.maximum(whole, backdrop)  # white; whatever is darker is the hair or neck of one sitter alone
    return cv2.convertScaleAbs(np.maximum(shirt + times(head - shirt, cover), 0))
