"""Where a frontal face's points go when it turns, by Gaussian process regression (Asthana et al., Algorithm 1)."""

import warnings
from dataclasses import dataclass

import numpy as np

from facecore.bundle import Bundle
from facecore.geometry.mesh import Mesh
from facecore.pose.regression.vectors import Vectors, shape_of, vectors_of

TRAINED_YAWS = (15, 30, 45, 60)  # to the picture's right; a turn to the left is the mirror image
INPUT_MODES, OUTPUT_MODES = 16, 24  # principal components; the point vector has 936 numbers and few samples
LENGTH_SCALES = (4.0, 100.0)  # of the inputs' spread; a shorter one would recognise the training people instead
LEAST_NOISE = 1.0  # of the outputs' variance; one person's photos are alike, so likelihood alone sets it too low


@dataclass(frozen=True)
class Process:
    """A Gaussian process's posterior mean. Its prior is the frontal vector plus the mean change.

    The kernel compares whole frontal shapes, so that the three regressions err together and their errors cancel.
    """

    input_mean: np.ndarray
    input_modes: np.ndarray  # scaled by the kernel's length
    inputs: np.ndarray  # the training set, in those modes
    weights: np.ndarray
    output_modes: np.ndarray
    mean_change: np.ndarray

    def predict(self, shape: np.ndarray, vector: np.ndarray) -> np.ndarray:
        apart = (shape.ravel() - self.input_mean) @ self.input_modes.T - self.inputs
        nearness = np.exp(-0.5 * np.sum(apart**2, axis=1))
        return vector + self.mean_change + nearness @ self.weights @ self.output_modes

    @classmethod
    def fit(cls, shapes: np.ndarray, frontal: np.ndarray, turned: np.ndarray) -> "Process":
        from sklearn.decomposition import PCA
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

        flat = shapes.reshape(len(shapes), -1)
        source = PCA(min(INPUT_MODES, *flat.shape), svd_solver="full").fit(flat)
        change = PCA(min(OUTPUT_MODES, *frontal.shape), svd_solver="full").fit(turned - frontal)
        x, y = source.transform(flat), change.transform(turned - frontal)
        x_unit, y_unit = np.sqrt(x.var(0).sum()), y.std()
        signal = ConstantKernel(1, (1e-2, 1e2)) * RBF(LENGTH_SCALES[0], LENGTH_SCALES)
        kernel = signal + WhiteKernel(2, (LEAST_NOISE, 10))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the bounds are meant to bind
            process = GaussianProcessRegressor(kernel).fit(x / x_unit, y / y_unit)
        gain, length = process.kernel_.k1.k1.constant_value, process.kernel_.k1.k2.length_scale * x_unit
        weights = process.alpha_ * gain * y_unit
        return cls(source.mean_, source.components_ / length, x / length, weights, change.components_, change.mean_)


@dataclass(frozen=True)
class Learner:
    """The three regressions of one yaw, in the order of `Vectors`."""

    processes: tuple[Process, ...]

    @classmethod
    def fit(cls, frontal: np.ndarray, turned: np.ndarray) -> "Learner":
        """Each argument holds shapes without roll, paired by row."""
        sets = [zip(*map(vectors_of, shapes), strict=True) for shapes in (frontal, turned)]
        return cls(tuple(Process.fit(frontal, np.array(x), np.array(y)) for x, y in zip(*sets, strict=True)))

    @classmethod
    def load(cls, yaw: int, bundle: Bundle) -> "Learner":
        return cls(tuple(bundle.model(name, Process) for name in file_names(yaw)))

    def predict(self, frontal: np.ndarray) -> np.ndarray:
        """Algorithm 2, steps 2 to 10."""
        return shape_of(
            Vectors(*(p.predict(frontal, v) for p, v in zip(self.processes, vectors_of(frontal), strict=True)))
        )


def file_names(yaw: int) -> list[str]:
    return [f"pose.{yaw}.{part}" for part in Vectors._fields]


def mirrored(shape: np.ndarray, mesh: Mesh) -> np.ndarray:
    return shape[mesh.mirror] * [-1, 1]


def predicted_shape(frontal: np.ndarray, yaw: float, bundle: Bundle) -> np.ndarray:
    """Return a shape without roll at any yaw up to the last trained one, interpolating between the learners."""
    if yaw < 0:
        mesh = bundle.model("mesh", Mesh)
        return mirrored(predicted_shape(mirrored(frontal, mesh), -yaw, bundle), mesh)
    yaws = (0, *TRAINED_YAWS)
    shares = [np.interp(yaw, yaws, only) for only in np.eye(len(yaws))]
    return shares[0] * frontal + sum(
        share * Learner.load(trained, bundle).predict(frontal)
        for share, trained in zip(shares[1:], TRAINED_YAWS, strict=True)
        if share
    )
