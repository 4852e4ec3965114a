"""The README and the pages under docs/, and the examples in them."""

import re
import shutil
from pathlib import Path

from PIL import Image

from facecore.bundle import ASSETS
from facecore.photo import load_photo
from tests.clips import shot, write_clip

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The photos that examples name, and the example portrait that stands for each.
PHOTOS = {
    "me.jpg": "1-woman",
    "me-at-60.jpg": "6-older-woman",
    "family.jpg": "7-two-people",
    "album/a.jpg": "2-man",
    "IMG_0042.HEIC": "2-man",
}


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))


def lay_out_photos(folder: Path) -> None:
    """Make a folder like that of someone who follows the examples. A photo is read by its content, not its name."""
    (folder / "album").mkdir()
    for name, example in PHOTOS.items():
        Image.fromarray(load_photo(ASSETS / "examples" / f"{example}.jpg")).reduce(2).save(folder / name, "JPEG")
    shutil.copy(write_clip(folder / "clip.mp4", shot("woman", 2)), folder / "IMG_0043.mov")
    shutil.copytree(ASSETS / "demo", folder / "assets" / "demo")
