"""A face's own frame of reference, and crops taken in it."""

from dataclasses import dataclass

import cv2
import numpy as np


def as_complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def as_xy(points: np.ndarray | complex) -> np.ndarray:
    return np.stack([np.real(points), np.imag(points)], axis=-1)


@dataclass(frozen=True)
class Frame:
    """A turn, zoom and shift: `outer = origin + axis * inner`, with points as x + iy."""

    origin: complex
    axis: complex

    @classmethod
    def fit(cls, inner: np.ndarray, outer: np.ndarray) -> "Frame":
        """Return the frame that takes the inner points closest to the outer ones."""
        source, target = as_complex(inner), as_complex(outer)
        centred = source - source.mean()
        axis = np.vdot(centred, target) / np.vdot(centred, centred)
        return cls(complex(target.mean() - axis * source.mean()), complex(axis))

    @classmethod
    def coarser(cls, step: float, corner: complex = 0) -> "Frame":
        """Return the frame from a reduced picture's pixels to the original's, each standing for `step` by `step`."""
        return cls(corner + (step - 1) * (0.5 + 0.5j), step)

    @property
    def scale(self) -> float:
        return abs(self.axis)

    @property
    def matrix(self) -> np.ndarray:
        return as_xy(np.array([self.axis, self.axis * 1j, self.origin])).T

    def inverse(self) -> "Frame":
        return Frame(-self.origin / self.axis, 1 / self.axis)

    def __matmul__(self, inner: "Frame") -> "Frame":
        return Frame(self.origin + self.axis * inner.origin, self.axis * inner.axis)

    def outward(self, points: np.ndarray) -> np.ndarray:
        """Map 2-D or 3-D points out of the frame; depth only scales."""
        return np.concatenate([as_xy(self.origin + self.axis * as_complex(points)), points[..., 2:] * self.scale], -1)

    def inward(self, points: np.ndarray) -> np.ndarray:
        return self.inverse().outward(points)


@dataclass(frozen=True)
class Window:
    """A square picture of a face's surroundings. Lengths are in face heights, forehead to chin."""

    side: float
    side_px: int
    drop: float = 0.0  # how far below the face's centre the window's centre lies

    @property
    def frame(self) -> Frame:
        """From the window's pixels to face heights."""
        step = self.side / self.side_px
        return Frame((step - self.side) / 2 * (1 + 1j) + 1j * self.drop, step)

    def crop(self, picture: np.ndarray, face: Frame, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
        return resample(picture, face @ self.frame, (self.side_px, self.side_px), border)


def resample(
    picture: np.ndarray, frame: Frame, size_wh: tuple[int, int], border: int = cv2.BORDER_REPLICATE, fill: int = 0
) -> np.ndarray:
    """Return the picture seen through a frame, without aliasing, reading only the part in view."""
    if frame.scale > 1.5:
        corners = frame.outward(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * size_wh)
        step = max(2, int(frame.scale + 0.25))  # whole steps take OpenCV's fast path
        low = np.maximum(corners.min(0) - 2 * step, 0).astype(int)
        cells = (np.minimum(corners.max(0) + 2 * step, picture.shape[1::-1]).astype(int) - low) // step
        if cells.min() > 0:
            (left, top), (right, bottom) = low, low + cells * step
            picture = cv2.resize(picture[top:bottom, left:right], cells, interpolation=cv2.INTER_AREA)
            frame = Frame(complex(*(low + (step - 1) / 2)), step).inverse() @ frame
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, frame.matrix, size_wh, flags=flags, borderMode=border, borderValue=(fill,) * 4)


def fit_rotation(model: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the 3-D rotation and the scale that take a model closest to the points (Umeyama 1991)."""
    centred = model - model.mean(0)
    left, singular, right = np.linalg.svd((points - points.mean(0)).T @ centred)
    signs = np.array([1, 1, np.sign(np.linalg.det(left @ right))])
    return left * signs @ right, float(singular @ signs / np.sum(centred**2))


def rotation_matrix(yaw: float, pitch: float) -> np.ndarray:
    """Return the turn of a head by degrees: +yaw is nose to the right, +pitch is nose up. Depth points away."""
    (sin_y, sin_p), (cos_y, cos_p) = np.sin(np.radians([yaw, pitch])), np.cos(np.radians([yaw, pitch]))
    turn = np.array([[cos_y, 0, -sin_y], [0, 1, 0], [sin_y, 0, cos_y]])
    return turn @ np.array([[1, 0, 0], [0, cos_p, sin_p], [0, -sin_p, cos_p]])


@dataclass(frozen=True)
class Placement:
    """Where a head is in a photo and which way it faces."""

    frame: Frame  # from upright face heights to photo pixels
    yaw: float
    pitch: float

    @classmethod
    def of(cls, landmarks: np.ndarray, mean_shape: np.ndarray) -> "Placement":
        rotation, height = fit_rotation(mean_shape, landmarks)
        # Roll is read from the eye line, and from the head's upright as the eye line vanishes in profile.
        across, down = as_complex(rotation.T[:2])
        heading = across * abs(across) ** 2 - 1j * down * (1 - abs(across) ** 2)
        heading /= abs(heading)
        upright = as_xy(as_complex(landmarks) / heading)
        centre = complex(*(upright.min(0) + upright.max(0)) / 2) * heading
        unrolled = Frame(0, heading).inward(rotation.T).T
        yaw, pitch = np.arctan2(unrolled[2, 0], unrolled[0, 0]), np.arctan2(unrolled[1, 2], unrolled[1, 1])
        return cls(Frame(centre, complex(heading * height)), float(np.degrees(yaw)), float(np.degrees(pitch)))

    @property
    def roll(self) -> float:
        """Degrees clockwise."""
        return float(np.angle(self.frame.axis, deg=True))

    @property
    def rotation(self) -> np.ndarray:
        return rotation_matrix(self.yaw, self.pitch)
