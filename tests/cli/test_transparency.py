"""A cut-out stays one."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facecore
from facecore.photo import load_alpha, load_photo


@pytest.mark.parametrize(
    "words",
    [
        *(f"age --to 35 -o a.{suffix}" for suffix in ("png", "webp", "tif")),
        "age --years 30 -o a.png",
        "age --to 3 -o a.png",
        "turn --yaw 40 --size 256 -o a.png",
    ],
)
def test_transparency_follows_the_heads_new_outline(run, cut_out_child, words):
    Path("me.png").write_bytes(cut_out_child)
    assert run(*words.split(), "me.png")[0] == 0
    rgba = np.asarray(Image.open(words.split()[-1]))
    assert rgba[0, 0, 3] == 0 and rgba[len(rgba) // 2, rgba.shape[1] // 2, 3] == 255
    white_fringe = (rgba[..., 3] > 250) & (rgba[..., :3].min(2) > 245)
    assert white_fringe.sum() < 20


def test_on_white_a_cut_out_is_what_the_library_makes(run, cut_out_child):
    Path("me.png").write_bytes(cut_out_child)
    wanted = facecore.reage(facecore.find_faces(cut_out_child)[0], 35)
    for name in ("a.png", "a.jpg"):
        run("age", "me.png", "--to", "35", "-o", name)
        assert np.abs(load_photo(name).astype(int) - wanted).mean() < 1
    assert load_alpha(Path("a.jpg").read_bytes()) is None
