"""Learn what makes a face look heavier, from OMI's ratings, and the ways in which adults' features differ."""

from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from facecore.aging.predict.coding import FaceCode
from facecore.aging.predict.futures import Futures
from facecore.aging.predict.trend import age_basis
from facecore.bundle import Bundle
from facecore.face.parts import GLASSES_PARTS, Part
from facecore.face.texture import TEXTURE_FACE_PX, Texture
from facecore.geometry.atlas import atlas_of
from facecore.training import datasets
from facecore.training.skin.portraits import Portrait, read_portraits

YOUNGEST, OLDEST_FOR_FEATURES = 18, 45
RATING_SPAN = 36  # of OMI's 100 points: about three deviations
FEATURE_MODES = 24


def build_futures(data: Path, work: Path, bundle: Bundle) -> None:
    ratings = {record.file: record.weight for record in datasets.omi(data)}
    rows = [
        (code.code, code.traits(one.age, "female" if one.female else "male", bundle), one.age, one.female, rating)
        for one in read_portraits(work, ["omi"], bundle, YOUNGEST)
        if one.share_of(*GLASSES_PARTS, Part.BEARD) < 0.02
        for code, rating in [(_code(one, bundle), ratings[one.source])]
    ]
    codes, traits, ages, female, weights = map(np.array, zip(*rows, strict=True))
    design = np.c_[weights, female, age_basis(ages)]
    heavier, heavy_traits = (np.linalg.lstsq(design, values)[0][0] for values in (codes, traits))
    at_usual_weight = traits - np.outer(weights - weights.mean(), heavy_traits)
    pca = PCA(FEATURE_MODES, random_state=0).fit(at_usual_weight[ages <= OLDEST_FOR_FEATURES])
    features = pca.components_ * np.sqrt(pca.explained_variance_)[:, None]
    bundle.write_model("futures", Futures(RATING_SPAN * heavier, features), ["omi"])


def _code(one: Portrait, bundle: Bundle) -> FaceCode:
    atlas = atlas_of(one.mesh, TEXTURE_FACE_PX)
    texture = Texture.of(one.rgb, atlas.with_rim(one.landmarks), one.parsing, atlas)
    return FaceCode.of(one.landmarks, texture, atlas, bundle)
