"""What can be made of a turned head besides one picture: an overlay, the sheet, a sweep, a zip and a 3-D model."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from facecore.bundle import default_bundle
from facecore.captions import strip
from facecore.face.face import Face
from facecore.files import written_whole
from facecore.geometry import regions
from facecore.geometry.box import Box
from facecore.geometry.mesh import Mesh, signed_areas
from facecore.photo import Alpha, as_jpeg, cut_out, save_animation, save_photo
from facecore.pose.cautions import caution
from facecore.pose.framing import Crop, Portrait
from facecore.pose.head import face_triangles
from facecore.pose.model import save_glb
from facecore.pose.options import VIEW_YAWS, YAW_RANGE
from facecore.pose.regression.vectors import FEATURES
from facecore.pose.views import View, framing_of, turned_alpha, view_in

SHEET_YAWS = sorted((0.0, *VIEW_YAWS))
SWEEP_YAW, SWEEP_FRAMES, FRAME_MS = 45.0, 48, 60
PHOTO_SWEEP_YAW = 30.0  # from the photo's own angle
ANIMATED_PHOTO_PX = 800  # the longer side, since all the frames are held at once
MESH_RGB, POINT_RGB, MESH_OPACITY = (255, 255, 255), (45, 212, 191), 0.4


def overlaid(turned: View) -> np.ndarray:
    """Return the picture with the mesh's visible triangles, and the features' landmarks, drawn on it."""
    triangles = face_triangles(default_bundle().model("mesh", Mesh))
    triangles = triangles[signed_areas(turned.landmarks, triangles) > 0]
    sixteenths = np.rint(turned.landmarks[:, :2] * 16).astype(np.int32)
    lined = cv2.polylines(turned.picture.copy(), list(sixteenths[triangles]), True, MESH_RGB, 1, cv2.LINE_AA, 4)
    picture = cv2.addWeighted(lined, MESH_OPACITY, turned.picture, 1 - MESH_OPACITY, 0)
    radius = round(np.ptp(sixteenths, axis=0).max() / 170)
    for point in sixteenths[np.intersect1d(triangles, np.concatenate([regions.OVAL, *FEATURES]))]:
        cv2.circle(picture, point, radius, POINT_RGB, cv2.FILLED, cv2.LINE_AA, 4)
    return picture


@dataclass(frozen=True)
class TurnRequest:
    """A face with all that is asked of it, as the page and the command line hand it over."""

    face: Face
    yaw: float = 0.0
    pitch: float = 0.0
    method: str = "head"
    mesh: bool = False
    size: int | None = None
    frame: str = "portrait"
    part: Box | None = None  # of the photo, if the frame "photo" is to show less than all
    alpha: Alpha | None = None  # the photo's, which one picture of the whole head keeps

    @property
    def _framing(self) -> Portrait | Crop:
        return framing_of(self.face, self.method, self.size, self.frame, self.part)

    def caution(self, product: str) -> str:
        """Return why one of the PRODUCTS cannot be good, or nothing. One of many angles is judged by its middle."""
        return caution(self.face, self.yaw if product == "picture" else 0, self.pitch, self.method)

    def pictures(self, yaws: Sequence[float]) -> list[np.ndarray]:
        framing = self._framing
        views = {yaw: view_in(framing, self.face, yaw, self.pitch, self.method) for yaw in set(yaws)}
        drawn = {yaw: overlaid(turned) if self.mesh else turned.picture for yaw, turned in views.items()}
        return [drawn[yaw] for yaw in yaws]

    def save(self, path: Path, product: str, origin: str = "") -> None:
        """Write one of the PRODUCTS."""
        moving = replace(self, size=self.size or (ANIMATED_PHOTO_PX if self.frame == "photo" else None))
        writers: dict[str, Callable[[], None]] = {
            "picture": lambda: save_photo(self._picture(), path, origin=origin),
            "sheet": lambda: save_photo(sheet(self.pictures(SHEET_YAWS)), path, origin=origin),
            "zip": lambda: save_zip(self.pictures(SHEET_YAWS), path, origin),
            "animation": lambda: save_animation(moving.pictures(self._sweep()), path, FRAME_MS, origin=origin),
            "glb": lambda: save_glb(self.face, path, self.size, origin),
        }
        writers["animation" if product == "mp4" else product]()

    def _sweep(self) -> list[float]:
        """Return the yaws of one loop to either side and back, slowing at its ends."""
        middle, reach = (self.face.yaw, PHOTO_SWEEP_YAW) if self.frame == "photo" else (0, SWEEP_YAW)
        swing = np.sin(np.linspace(0, 2 * np.pi, SWEEP_FRAMES, endpoint=False)).round(5)
        return (middle + reach * swing).clip(*YAW_RANGE).tolist()

    def _picture(self) -> np.ndarray:
        [picture] = self.pictures([self.yaw])
        if self.alpha is None or self.method != "head":
            return picture
        return cut_out(picture, turned_alpha(self._framing, self.face, self.alpha, self.yaw, self.pitch))


def sheet(seven: Sequence[np.ndarray]) -> np.ndarray:
    """Return the pictures at SHEET_YAWS side by side, each with its angle."""
    titles = (f"{yaw:+g}°" if yaw else "0°" for yaw in SHEET_YAWS)
    return strip(zip(titles, seven, strict=True))


def save_zip(seven: Sequence[np.ndarray], path: Path, origin: str = "") -> None:
    """Write the pictures at SHEET_YAWS, and their sheet."""
    with written_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        for number, (yaw, picture) in enumerate(zip(SHEET_YAWS, seven, strict=True), 1):
            archive.writestr(f"{number}-yaw{yaw:+g}.jpg", as_jpeg(picture, origin))
        archive.writestr("sheet.jpg", as_jpeg(sheet(seven), origin))
