"""Everything about a head that does not depend on the age asked for. It is worked out once per face."""

from functools import cached_property

import cv2
import numpy as np

from facecore.aging.light import Light
from facecore.aging.skin.complexion import COMPLEXION_FACE_PX, Complexion
from facecore.aging.zones import crease_zone
from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.masks import fitted_mask
from facecore.face.parsing import Parsing
from facecore.face.parts import BODY_PARTS, HEAD_PARTS, Part
from facecore.face.texture import TEXTURE_FACE_PX, Texture
from facecore.geometry import regions
from facecore.geometry.align import Frame, as_complex
from facecore.geometry.atlas import NECK_BOTTOM, Atlas, atlas_of
from facecore.geometry.box import Box
from facecore.geometry.filters import blur, grown, log_levels, luminance, ramp, resized
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import Raster, look_up, pixel_places

WORK_FACE_PX = 320  # the bank's own; changes are worked out at no more, then applied to the photo's own pixels
FIELD_FACE_PX = 128  # for smooth fields: where each pixel lies in the mesh, and how it moves
MONOCHROME_WITHIN = 1.6  # levels of colour that brightness alone does not explain
FINE_FACE_PX, FINE_SHARPNESS = (160, 340), (0.25, 0.42)
PAINTED_PARTS = (Part.SKIN, Part.BROWS, Part.LIPS, Part.BEARD, Part.LENS, Part.EYES, *BODY_PARTS)
MARGIN = 0.14  # face heights round the head, into which its outline may move


class Head:
    """A reduced view of the head's part of the photo. Unless named otherwise, lengths are the view's pixels."""

    def __init__(self, face: Face, bundle: Bundle) -> None:
        self.mesh = bundle.model("mesh", Mesh)
        self.atlas = atlas_of(self.mesh, TEXTURE_FACE_PX)
        parsing = face.prepared(Parsing.of, bundle)
        points = self.atlas.with_rim(face.landmarks)[:, :3]
        occupied = parsing.frame.outward(np.argwhere(parsing.chance(*HEAD_PARTS) > 0.4)[:, ::-1])
        self.box = Box.around(np.vstack([occupied, face.landmarks[:, :2]]), MARGIN * face.frame.scale, face.photo.shape)
        region, step = face.photo[self.box.slices], max(1.0, face.frame.scale / WORK_FACE_PX)
        self.levels = resized(region, self.box.zoomed_hw(1 / step)).copy()  # never a part of the photo itself
        self.view = Frame.coarser(step, self.box.corner)  # to the photo
        self.frame = self.view.inverse() @ face.frame  # from face heights
        self.face_px, self.points = self.frame.scale, self.view.inward(points)
        self.rgb = self.levels.astype(np.float32)
        self.parsing = parsing.inside(self.view)
        self.texture = Texture.of(self.levels, self.points, self.parsing, self.atlas)

    @cached_property
    def log_luminance(self) -> np.ndarray:
        return log_levels(luminance(self.rgb))

    @cached_property
    def complexion(self) -> Complexion:
        return Complexion.of(self.levels, self.points, self.parsing, self.long_atlas(COMPLEXION_FACE_PX))

    @cached_property
    def field(self) -> tuple[Frame, Raster]:
        """A coarser grid over the view: the frame from its pixels to the view's, and the mesh drawn on it."""
        step = max(1.0, self.face_px / FIELD_FACE_PX)
        frame = Frame.coarser(step)
        width, height = (max(1, round(side / step)) for side in self.levels.shape[1::-1])
        return frame, Raster.of(frame.inward(self.points), self.atlas.triangles, (width, height))

    @cached_property
    def field_places(self) -> np.ndarray:
        """Each point of the coarser grid in upright face heights, as x + iy."""
        return self.places_on(self.field[0], self.field[1].covered.shape)

    def places_on(self, grid: Frame, shape_hw: tuple[int, ...]) -> np.ndarray:
        """The same for any grid, whose frame takes its pixels to the view's."""
        return as_complex(cv2.transform(pixel_places(shape_hw), (self.frame.inverse() @ grid).matrix))

    @property
    def fineness(self) -> float:
        """From 0 for a face too small or too soft to show fine lines and single hairs, to 1."""
        sharp = ramp(self.complexion.sharpness, *FINE_SHARPNESS)
        return float(ramp(self.face_px * self.view.scale, *FINE_FACE_PX) * sharp)

    @cached_property
    def skin_rgb(self) -> np.ndarray:
        return self.texture.skin_colour(self.atlas)

    @cached_property
    def light(self) -> Light:
        return Light.of(self.levels, self.parsing, self.skin_rgb)

    @cached_property
    def toning(self) -> np.ndarray | None:
        """For a grey or sepia photo, the RGB of each brightness; None for one in colour."""
        pixels = resized(self.rgb, (48, 48))
        brightness = luminance(pixels).ravel()
        tints = pixels.reshape(-1, 3) - brightness[:, None]
        curve = np.linalg.lstsq(np.vander(brightness / 255, 4), tints)[0]
        if np.std(tints - np.vander(brightness / 255, 4) @ curve) > MONOCHROME_WITHIN:
            return None
        levels = np.arange(256)
        seen = np.clip(levels, brightness.min(), brightness.max())
        tint = np.vander(seen / 255, 4) @ curve * np.minimum(levels / np.maximum(seen, 1), 1)[:, None]
        toned = levels[:, None] + np.round(tint, 2)
        return toned[np.minimum(levels, np.sum(toned.max(1) <= 255) - 1)].astype(np.float32)[None]

    @cached_property
    def skin_box(self) -> Box:
        """The part of the view that holds the face and neck. Skin is worked on there alone."""
        return Box.around(self.points, 0, self.levels.shape)

    @cached_property
    def _atlas_places(self) -> np.ndarray:
        """Where each pixel of the skin box lies in the mean shape, in face heights from an atlas's corner."""
        places = self.field[1].interpolate((self.atlas.points + 0.5) / self.atlas.face_px)
        return resized(places, self.levels.shape)[self.skin_box.slices].copy()

    @cached_property
    def skin(self) -> np.ndarray:
        """How far each pixel of the skin box may be repainted: never eyeballs, teeth or what covers the face."""
        inside = resized(blur(grown(self.field[1].covered.astype(np.float32), -2), 1.0), self.levels.shape)
        openings = regions.region_mask(self.points, [*regions.EYES, regions.MOUTH], self.levels.shape)
        box = self.skin_box.slices
        shut = ramp(blur(openings[box], max(0.5, 0.005 * self.face_px)), 0.5, 0.03)
        parsing = self.parsing.inside(Frame(self.skin_box.corner, 1))
        return (
            ramp(fitted_mask(parsing, self.levels[box], self.face_px, *PAINTED_PARTS), 0.35, 0.95) * inside[box] * shut
        )

    @cached_property
    def plain_skin(self) -> np.ndarray:
        """The skin where creases may come and go."""
        atlas = self.long_atlas(TEXTURE_FACE_PX)
        return self.warp_to_photo(crease_zone(atlas), atlas) * self.skin

    def on_field(self, *parts: Part) -> np.ndarray:
        """Return the chance of any of these parts on the coarser grid."""
        return self.parsing.seen_through(self.field[0], self.field[1].covered.shape, *parts)

    def on_skin_box(self, *parts: Part) -> np.ndarray:
        return self.parsing.seen_through(Frame(self.skin_box.corner, 1), self.skin_box.zoomed_hw(1), *parts)

    def warp_to_photo(self, layer: np.ndarray, atlas: Atlas) -> np.ndarray:
        """Return a picture in the mean shape laid over the skin box through the mesh; zero beyond its edges."""
        if atlas.face_px > 1.3 * self.face_px:
            layer = blur(layer, 0.4 * atlas.face_px / self.face_px)
        places = self._atlas_places * atlas.face_px
        places -= 0.5
        return look_up(layer, places, border=cv2.BORDER_CONSTANT)

    def long_atlas(self, face_px: int) -> Atlas:
        return atlas_of(self.mesh, face_px, NECK_BOTTOM)
