"""The offline default: a small network of our own, distilled from a larger recogniser's answers."""

import numpy as np

from facecore.bundle import Bundle
from facecore.geometry import regions
from facecore.geometry.align import Frame, resample
from facecore.recognition.interface import Sample
from facecore.recognition.sface import SFACE_POINTS

INPUT_WH = (96, 112)
INPUT_POINTS = SFACE_POINTS.reshape(5, 2) - (8, 0)  # the usual alignment of face recognisers, less the ears
# The usual spread of a face's cosines to its nearest in the cohort. Each face's own would favour studio portraits,
# which the cohort lacks, and so name their lookalikes.
COHORT_SPREAD = 0.05


def input_frame(landmarks: np.ndarray) -> Frame:
    """Return the frame from the network's pixels to the picture's."""
    return Frame.fit(regions.five_points(landmarks), INPUT_POINTS).inverse()


def embed(sample: Sample, bundle: Bundle) -> np.ndarray:
    """Return the sum of the face's vector and its mirror image's, so that left and right turns are alike."""
    crop = resample(sample.rgb, input_frame(sample.landmarks), INPUT_WH).transpose(2, 0, 1)
    return bundle.run("recogniser", np.stack([crop, crop[..., ::-1]]))[0].sum(0)
