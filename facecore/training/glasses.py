"""Tell which textures wear glasses. Old faces often do, and aging must not learn to draw them.

No set labels glasses, so a linear classifier teaches itself, starting from the edge that a frame makes across
the bridge of the nose.
"""

import cv2
import numpy as np

from facecore.geometry.filters import blur, log_levels, luminance

# In a texture of 160 px to the face.
EYE_BAND, BRIDGE = np.s_[64:128, 8:152], np.s_[16:38, 63:81]
CELL_PX = 4
ROUNDS = 3
SUSPECT_ODDS = -3.9  # log-odds; a bare face wrongly left out costs less than a frame let in


def edge_features(rgb: np.ndarray) -> np.ndarray:
    """Return the strength of edges in four directions round the eyes, both sides averaged; the bridge's comes first."""
    levels = blur(log_levels(luminance(rgb))[EYE_BAND], 0.7)
    planes = []
    for side in (levels, cv2.flip(levels, 1)):
        across, down = cv2.Sobel(side, cv2.CV_32F, 1, 0), cv2.Sobel(side, cv2.CV_32F, 0, 1)
        edges = cv2.merge([down, across, (across + down) * 0.7, (across - down) * 0.7])
        planes.append(np.abs(edges) / (np.median(np.abs(edges)) + 0.02))
    both = np.minimum(*planes)  # a frame is on both sides; a shadow or a lock of hair is not
    cells = cv2.resize(
        both[:, : both.shape[1] // 2], None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA
    )
    return np.log1p(np.r_[np.quantile(both[BRIDGE][..., 0].max(0), 0.3), cells.ravel()])


def fit_glasses(features: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Return the classifier's intercept and weights."""
    from sklearn.linear_model import LogisticRegression

    chances = features[:, 0]
    for round_index in range(ROUNDS):
        high, low = np.quantile(chances, [0.97 - 0.02 * round_index, 0.6 + 0.1 * round_index])
        # A deep crease crosses the bridge too, so the first wearers are taken from those too young to have one.
        wearing = (chances > high) & ((ages < 45) | (round_index > 0))
        sure = wearing | (chances < low)
        classifier = LogisticRegression(C=0.01, max_iter=200).fit(features[sure, 1:], wearing[sure])
        chances = classifier.predict_proba(features[:, 1:])[:, 1]
    return np.r_[classifier.intercept_, classifier.coef_[0]]


def wears_glasses(features: np.ndarray, classifier: np.ndarray) -> np.ndarray:
    return classifier[0] + features[..., 1:] @ classifier[1:] > SUSPECT_ODDS
