"""The front half of a head as a textured 3-D model."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from facecore.bundle import default_bundle
from facecore.face.face import Face
from facecore.face.finder import describe
from facecore.face.masks import fitted_mask
from facecore.face.parts import HEAD_PARTS, Part
from facecore.files import write_whole
from facecore.geometry.align import resample
from facecore.geometry.filters import blur, grown
from facecore.marks import altered_note
from facecore.pose.render.grid import GRID, X, Y, chance_of, distance_to
from facecore.pose.views import PreparedTurn, view

FACE_METRES = 0.175  # forehead to chin
PARTS = [part for part in HEAD_PARTS if part != Part.NECK]
RIM_DEPTH = 0.25  # face heights behind the pivot, to which hair curves back at its outline
OUTLINE_ERROR = 0.04  # face heights by which the surface runs past the outline, which the texture then cuts


def save_glb(face: Face, path: Path, size: int | None = None, origin: str = "") -> None:
    """Write the view from the front on one unbroken surface: a glTF model in metres, facing +Z with +Y up."""
    import trimesh  # slow to import

    bundle, front = default_bundle(), view(face, size=size)
    prepared = PreparedTurn.of(describe(front.picture, front.landmarks, bundle), bundle)
    frame, relief = prepared.motion.head.frame, prepared.motion.relief
    uv = (frame.outward(cv2.merge([X, Y])) + 0.5) / len(front.picture)
    head = (chance_of(prepared.parsing, GRID.frame, X.shape, *PARTS) > 0.5) | relief.face
    apart = relief.apart
    outwards = blur(apart / (apart + distance_to(~head) + OUTLINE_ERROR), 1.5)
    depth = relief.receding + (1 - np.sqrt(1 - 0.9 * outwards**2)) * (RIM_DEPTH - relief.receding)

    solid = (distance_to(head) < OUTLINE_ERROR) & ((uv >= 0) & (uv <= 1)).all(2)
    corners = np.flatnonzero(cv2.erode(solid.view(np.uint8), np.ones((2, 2)), anchor=(0, 0), borderValue=0))
    width = X.shape[1]
    triangles = (corners[:, None, None] + np.array([[0, width, 1], [1, width, width + 1]])).reshape(-1, 3)
    used, triangles = np.unique(triangles, return_inverse=True)

    alpha = fitted_mask(prepared.parsing.inside(frame.inverse()), front.picture, frame.scale, *PARTS)
    inner = resample(grown(relief.face.astype(np.float32), -6), (frame @ GRID.frame).inverse(), alpha.shape)
    texture = Image.fromarray(np.dstack([front.picture, cv2.convertScaleAbs(np.maximum(alpha, inner), alpha=255)]))
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=texture, metallicFactor=0.0, roughnessFactor=1.0, alphaMode="MASK", doubleSided=True
    )
    model = trimesh.Trimesh(
        np.c_[X.ravel(), -Y.ravel(), -depth.ravel()][used] * FACE_METRES,
        triangles.reshape(-1, 3),
        visual=trimesh.visual.TextureVisuals(uv.reshape(-1, 2)[used] * [1, -1] + [0, 1], material),
        metadata={"note": altered_note(origin)},
        process=False,
    )
    write_whole(path, model.export(file_type="glb", include_normals=True))
