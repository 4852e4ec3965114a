"""What can be made of a turned head besides one picture: an overlay, the sheet, a sweep, a zip and a 3-D model."""

import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facecore.bundle import default_bundle
from facecore.captions import strip
from facecore.face.face import Face
from facecore.files import write_whole, written_whole
from facecore.geometry import regions
from facecore.geometry.mesh import Mesh, signed_areas
from facecore.marks import altered_note
from facecore.photo import Alpha, as_jpeg, cut_out, save_animation, save_photo
from facecore.pose.options import SIZE_PX, VIEW_YAWS
from facecore.pose.regression.vectors import FEATURES
from facecore.pose.render.shell import face_triangles
from facecore.pose.views import View, bust_of, turned_alpha, view

SHEET_YAWS = sorted((0.0, *VIEW_YAWS))
SWEEP_YAW, SWEEP_FRAMES, FRAME_MS = 45.0, 48, 60
MESH_RGB, POINT_RGB, MESH_OPACITY = (255, 255, 255), (45, 212, 191), 0.4
FACE_METRES = 0.175  # forehead to chin


def overlaid(turned: View) -> np.ndarray:
    """Return the picture with the mesh's visible triangles, and the features' landmarks, drawn on it."""
    triangles = face_triangles(default_bundle().model("mesh", Mesh))
    triangles = triangles[signed_areas(turned.landmarks, triangles) > 0]
    sixteenths = np.rint(turned.landmarks[:, :2] * 16).astype(np.int32)
    lined = cv2.polylines(turned.picture.copy(), list(sixteenths[triangles]), True, MESH_RGB, 1, cv2.LINE_AA, 4)
    picture = cv2.addWeighted(lined, MESH_OPACITY, turned.picture, 1 - MESH_OPACITY, 0)
    for point in sixteenths[np.intersect1d(triangles, np.concatenate([regions.OVAL, *FEATURES]))]:
        cv2.circle(picture, point, len(picture) // 24, POINT_RGB, cv2.FILLED, cv2.LINE_AA, 4)
    return picture


@dataclass(frozen=True)
class TurnRequest:
    """A face with all that is asked of it, as the page and the command line hand it over."""

    face: Face
    yaw: float = 0.0
    pitch: float = 0.0
    method: str = "head"
    mesh: bool = False
    size: int = SIZE_PX
    alpha: Alpha | None = None  # the photo's, which one picture of the whole head keeps

    def pictures(self, yaws: Sequence[float]) -> list[np.ndarray]:
        views = {yaw: view(self.face, yaw, self.pitch, method=self.method, size=self.size) for yaw in set(yaws)}
        drawn = {yaw: overlaid(turned) if self.mesh else turned.picture for yaw, turned in views.items()}
        return [drawn[yaw] for yaw in yaws]

    def save(self, path: Path, product: str, origin: str = "") -> None:
        """Write one of the PRODUCTS."""
        writers: dict[str, Callable[[], None]] = {
            "picture": lambda: save_photo(self._picture(), path, origin=origin),
            "sheet": lambda: save_photo(sheet(self.pictures(SHEET_YAWS)), path, origin=origin),
            "zip": lambda: save_zip(self.pictures(SHEET_YAWS), path, origin),
            "animation": lambda: save_animation(self.pictures(sweep_yaws()), path, FRAME_MS, origin=origin),
            "glb": lambda: save_glb(self.face, path, self.size, origin),
        }
        writers[product]()

    def _picture(self) -> np.ndarray:
        [picture] = self.pictures([self.yaw])
        if self.alpha is None or self.method != "head":
            return picture
        return cut_out(picture, turned_alpha(self.face, self.alpha, self.yaw, self.pitch, self.size))


def sweep_yaws() -> list[float]:
    """Return the yaws of one loop from the front to either side and back, slowing at its ends."""
    return np.round(SWEEP_YAW * np.sin(np.linspace(0, 2 * np.pi, SWEEP_FRAMES, endpoint=False)), 3).tolist()


def sheet(seven: Sequence[np.ndarray]) -> np.ndarray:
    """Return the pictures at SHEET_YAWS side by side, each with its angle."""
    margin = len(seven[0]) // 10
    titles = (f"{yaw:+g}°" if yaw else "0°" for yaw in SHEET_YAWS)
    return strip(zip(titles, (picture[:, margin:-margin] for picture in seven), strict=True))


def save_zip(seven: Sequence[np.ndarray], path: Path, origin: str = "") -> None:
    """Write the pictures at SHEET_YAWS, and their sheet."""
    with written_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        for number, (yaw, picture) in enumerate(zip(SHEET_YAWS, seven, strict=True), 1):
            archive.writestr(f"{number}-yaw{yaw:+g}.jpg", as_jpeg(picture, origin))
        archive.writestr("sheet.jpg", as_jpeg(sheet(seven), origin))


def save_glb(face: Face, path: Path, size: int = SIZE_PX, origin: str = "") -> None:
    """Write the front half of the head as a textured glTF model in metres, facing +Z with +Y up."""
    import trimesh  # slow to import

    bust = bust_of(face, size)
    texture = Image.fromarray(bust.skin.completed)
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=texture, metallicFactor=0.0, roughnessFactor=1.0, alphaMode="MASK", doubleSided=True
    )
    uv = (bust.layout.points + 0.5) / texture.width * [1, -1] + [0, 1]
    model = trimesh.Trimesh(
        bust.shell.points * [FACE_METRES, -FACE_METRES, -FACE_METRES],
        bust.layout.triangles[:, ::-1],
        visual=trimesh.visual.TextureVisuals(uv, material),
        metadata={"note": altered_note(origin)},
        process=False,
    )
    write_whole(path, model.export(file_type="glb", include_normals=True))
