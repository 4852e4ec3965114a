import numpy as np

from facecore.aging.head import Head
from facecore.aging.render.change import Canvas
from facecore.aging.skin.ironing import iron
from facecore.bundle import default_bundle
from facecore.geometry import regions
from facecore.geometry.filters import blur, luminance


def test_a_line_is_levelled_and_leaves_grain_but_the_eyes_and_lips_stay(example_face):
    head = Head(example_face("older-woman"), default_bundle())
    cheek, features = (
        regions.region_mask(head.points, outlines, head.levels.shape) > 0.99
        for outlines in (regions.CHEEKS[:1], [*regions.EYES, regions.MOUTH])
    )
    line = cheek & (np.abs(np.arange(len(cheek)) - np.argwhere(cheek)[:, 0].mean()) < 1.1)[:, None]
    canvas = Canvas.of(head)
    canvas.rgb[line] *= 0.75
    lined = canvas.rgb.copy()
    iron(canvas, head, 1, beard=0)
    assert (canvas.rgb - lined)[line].mean() > 0.4 * (head.rgb - lined)[line].mean()
    assert np.abs(canvas.rgb - lined)[features].mean() < 0.1
    levels = luminance(canvas.rgb)
    assert (levels - blur(levels, 1.5))[cheek & (blur(line * 1.0, 3) < 0.01)].std() > 0.5
