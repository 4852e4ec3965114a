"""The upright picture of a head that every view is drawn in, and how the head turns in it."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facecore.appearance.model import frontal_shape
from facecore.bundle import Bundle
from facecore.face.angles import true_yaw
from facecore.face.face import Face
from facecore.face.masks import Masks
from facecore.face.parsing import Parsing
from facecore.geometry import regions
from facecore.geometry.align import Frame, Placement, Window, rotation_matrix
from facecore.geometry.filters import blur, grown, local_mean, ramp, resized
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import pixel_places
from facecore.pose.render.paint import FLOOR, mixed, painted

# Lengths are face heights. The head turns about the top of the neck, so skull and shoulders hardly move.
PIVOT = np.array([0.0, 0.05, 0.39])
SIDE, DROP = 2.2, -0.1
NECK_LEVER = 0.7  # from the middle of the face to the axis of the neck
YAW_GAIN = 0.93  # makes the teacher read a view as it reads Pointing'04's training photos of that angle
LEVEL_PITCH = 5.0  # degrees that the mesh reads for a level head; from the side, a head without them looks bowed
ONE_SIDED = (0.2, 0.5)  # sines of the photo's yaw between which its far side stops being trusted
BUST_RADII = (0.55, 0.9)  # an oval that holds a usual head and neck
COARSE_PX = 128  # masks and smooth fills are worked out at this size
COARSE = Window(SIDE, COARSE_PX, DROP)


@dataclass(frozen=True)
class Portrait:
    """A photo's head with its roll removed, centred on the pivot. Planes other than `rgb` are coarse."""

    rgb: np.ndarray
    small: np.ndarray  # the same, coarse and in floats
    frame: Frame  # from the pixels of `rgb` to face heights about the pivot
    shape: np.ndarray  # the mesh facing the front, about the pivot
    placement: Placement
    masks: Masks
    in_photo: np.ndarray
    to_photo: Frame  # from face heights about the pivot

    @classmethod
    def of(cls, face: Face, side_px: int, bundle: Bundle) -> "Portrait":
        mesh = bundle.model("mesh", Mesh)
        placement = Placement.of(face.landmarks, mesh.mean_shape)
        shape = frontal_shape(face.landmarks, mesh)[0] - PIVOT
        offset = (placement.frame.inward(face.landmarks) - shape @ placement.rotation.T).mean(0)
        offset[0] -= _lag(placement.yaw)
        to_photo = placement.frame @ Frame(complex(*offset[:2]), 1)
        window, view = Window(SIDE, side_px, DROP), to_photo @ COARSE.frame
        rgb = window.crop(face.photo, to_photo, cv2.BORDER_REPLICATE)
        places = cv2.transform(pixel_places((COARSE_PX, COARSE_PX)), view.matrix)
        in_photo = cv2.inRange(places, (-1, -1), face.photo.shape[1::-1]).astype(np.float32) / 255
        masks = Masks.of(face.prepared(Parsing.of, bundle).inside(view), resized(rgb, in_photo.shape), COARSE_PX / SIDE)
        if not in_photo.all():
            rgb = _continued(rgb, in_photo, masks)
        small = resized(rgb, in_photo.shape).astype(np.float32)
        return cls(rgb, small, window.frame, shape, placement, masks, in_photo, to_photo)

    def showing(self, photo: np.ndarray) -> "Portrait":
        """Return the same view, mesh and masks over a photo that differs only in its colours."""
        rgb = Window(SIDE, len(self.rgb), DROP).crop(photo, self.to_photo, cv2.BORDER_REPLICATE)
        if not self.in_photo.all():
            rgb = _continued(rgb, self.in_photo, self.masks)
        return replace(self, rgb=rgb, small=resized(rgb, self.in_photo.shape).astype(np.float32))

    def rotation(self, yaw: float, pitch: float) -> np.ndarray:
        """Return the rotation that shows the frontal mesh at true angles, and as photographed at the photo's own."""
        read = self.placement.yaw
        own = true_yaw(read)  # the mesh of a turned face reads short
        pitch += LEVEL_PITCH * min(abs(yaw - own) / 45, 1)
        return rotation_matrix(
            YAW_GAIN * yaw - (YAW_GAIN * own - read) * float(np.clip(yaw / own, 0, 1) if own else 0), pitch
        )

    def retained(self, rotation: np.ndarray) -> float:
        """Return the share of the photo's own turn that a view keeps."""
        return float(np.clip(rotation[2, 0] / self.sideways, 0, 1)) if self.sideways else 0.0

    def shift(self, rotation: np.ndarray) -> np.ndarray:
        return np.array([self.retained(rotation) * _lag(self.placement.yaw), 0, 0])

    @cached_property
    def photographed(self) -> np.ndarray:
        """The mesh as the photo shows it, about the pivot."""
        return self.shape @ self.placement.rotation.T + self.shift(self.placement.rotation)

    @cached_property
    def places(self) -> np.ndarray:
        """Each pixel's x and y, in face heights about the pivot, as two planes."""
        return _coarse_places()

    def region(self, *outlines: list[int]) -> np.ndarray:
        return regions.region_mask(COARSE.frame.inward(self.photographed), outlines, self.in_photo.shape)

    @cached_property
    def face_area(self) -> np.ndarray:
        """What the mesh covers."""
        hull = cv2.convexHull(self.photographed[:, :2].astype(np.float32), returnPoints=False)
        return self.region(list(map(int, hull.ravel())))

    @cached_property
    def skin(self) -> np.ndarray:
        return np.minimum(self.masks.face_skin + self.masks.body_skin, 1)

    @cached_property
    def head(self) -> np.ndarray:
        """Hair, face, ears and neck."""
        return np.minimum(self.masks.hair + self.skin, 1)

    @property
    def sideways(self) -> float:
        """The sine of the photo's yaw."""
        return float(self.placement.rotation[2, 0])

    @property
    def one_sided(self) -> float:
        """From 0, for a photo that shows both sides of the face, to 1."""
        return float(ramp(abs(self.sideways), *ONE_SIDED))


def _coarse_places() -> np.ndarray:
    return cv2.transform(pixel_places((COARSE_PX, COARSE_PX)), COARSE.frame.matrix).transpose(2, 0, 1).copy()


def _continued(rgb: np.ndarray, in_photo: np.ndarray, masks: Masks) -> np.ndarray:
    """Melt the photo's repeated last pixels into a blur. A head that the frame cuts must not bleed across it."""
    x, y = _coarse_places()
    head_and_neck = ramp(np.hypot(x / BUST_RADII[0], y / BUST_RADII[1]), 1.25, 0.7)
    apart = ramp(grown(masks.hair + masks.face_skin + masks.body_skin, 2), 0.3, 0.05)
    small = resized(rgb, in_photo.shape).astype(np.float32)
    nearest, surroundings = (local_mean(small, in_photo * weight, 2.0) for weight in (1, apart + FLOOR))
    smooth = painted(mixed(surroundings, nearest, head_and_neck), rgb.shape)
    return mixed(rgb, smooth, ramp(blur(1 - in_photo, 1.5), 0.45, 0.95))


def _lag(mesh_yaw: float) -> float:
    """A turned face's mesh reads short, so the neck lies further behind it than the mesh's own angle says."""
    return NECK_LEVER * float(np.sin(np.radians(true_yaw(mesh_yaw))) - np.sin(np.radians(mesh_yaw)))
