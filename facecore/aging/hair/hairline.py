"""Move the hairline back, and take some of the hair's volume; or bring it forward again.

The forehead's own skin is drawn up over the scalp and the hair gives way, so the new hairline is the photo's real one.
Everything is measured along rays that fan out from between the eyes.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from facecore.aging.head import Head
from facecore.face.parts import Part
from facecore.geometry import regions
from facecore.geometry.align import as_complex, as_xy
from facecore.geometry.filters import blur, ramp
from facecore.geometry.warp import look_up

RAYS, STEPS, REACH = 48, 96, 1.5  # over half a turn; along a ray; its length in face heights
# Points of the mesh's outline from the left ear to the crest, and how far the hairline goes back there at most.
RETREAT = {127: 0.0, 162: 0.01, 21: 0.02, 54: 0.07, 103: 0.15, 67: 0.17, 109: 0.13, 10: 0.11}
BROW_CLEARANCE = 0.04  # face heights above the brows that never move
MOST_STRETCH, MOST_SQUEEZE = 1.0, 0.55  # shares of the forehead that shows, and of the hair above it
VOLUME_LOSS, MOST_VOLUME_LOSS = 0.12, 0.04  # a share of the hair's depth; face heights
BACKGROUND_GIVE = 0.12  # face heights beyond the hair over which the background follows its outline
YOUNG_HAIRLINE, MOST_REGROWTH = 0.1, 0.9  # face heights beyond the mesh; a share of the hair's depth
SMOOTHING_RAYS = 1.6


@dataclass(frozen=True)
class Hairline:
    """Lengths along each ray, in face heights, and where each point of the head's coarse grid lies among the rays."""

    start: np.ndarray  # just above the brows
    edge: np.ndarray  # the hairline
    top: np.ndarray  # the hair's outline
    room: np.ndarray  # how far the hairline can go back
    volume: np.ndarray  # how far the outline can come in
    wanted: np.ndarray  # how far it would, at 1
    regrowth: np.ndarray  # how far it can come forward
    among_rays: np.ndarray
    outward: np.ndarray  # one face height along the ray, in the view's pixels

    @classmethod
    def of(cls, head: Head) -> "Hairline":
        shape = as_complex(head.frame.inward(head.points[: regions.POINT_COUNT]))
        centre = shape[regions.NOSE_BRIDGE]
        angles, lengths = np.linspace(-np.pi, 0, RAYS), np.linspace(0, REACH, STEPS)
        rays = as_xy(centre + np.exp(1j * angles)[:, None] * lengths)
        on_rays = (head.parsing.frame.inverse() @ head.frame).outward(rays)
        skin, hair, worn = (
            look_up(head.parsing.chance(*parts), on_rays.astype(np.float32), border=cv2.BORDER_CONSTANT)
            for parts in ([Part.SKIN], [Part.HAIR], [Part.HEADWEAR, Part.GLASSES, Part.LENS, Part.COVER])
        )

        in_view = head.frame.outward(rays)
        seen = np.all((in_view > 0) & (in_view < head.levels.shape[1::-1]), axis=2)

        def by_ray(points: np.ndarray, values: np.ndarray) -> np.ndarray:
            bearings = np.angle((points - centre) * 1j) - np.pi / 2
            return np.interp(angles, np.sort(bearings), values[np.argsort(bearings)])

        brows = shape[[*regions.BROWS[0][:5], *regions.BROWS[1][:5]]]
        start = by_ray(brows, np.abs(brows - centre)) + BROW_CLEARANCE
        beyond, step = lengths > start[:, None], REACH / (STEPS - 1)
        forehead, depth, covered = ((plane * beyond * seen).sum(1) * step for plane in (skin, hair, worn))
        room = np.minimum(MOST_STRETCH * forehead, MOST_SQUEEZE * depth) * ramp(covered, 0.05, 0.01)
        outline = [*RETREAT, *head.mesh.mirror[list(RETREAT)]]
        wanted = by_ray(shape[outline], np.tile(list(RETREAT.values()), 2))
        young = by_ray(shape[outline], np.abs(shape[outline] - centre)) + YOUNG_HAIRLINE
        regrowth = np.minimum(start + forehead - young, MOST_REGROWTH * depth).clip(0, wanted) * ramp(
            covered, 0.05, 0.01
        )
        offset = head.field_places - centre
        among = cv2.merge([np.abs(offset) / step, (np.angle(offset * 1j) + np.pi / 2) / np.pi * (RAYS - 1)])
        outward = as_xy(offset / (np.abs(offset) + 1e-6) * head.frame.axis)
        edge, top = _smoothed(start + forehead), _smoothed(start + forehead + depth)
        has_backdrop = seen.sum(1) * step > top + BACKGROUND_GIVE / 2
        volume = _smoothed(_least_near(np.minimum(VOLUME_LOSS * (top - edge), MOST_VOLUME_LOSS) * has_backdrop))
        return cls(start, edge, top, room, volume, wanted, regrowth, *(x.astype(np.float32) for x in (among, outward)))

    def backward_flow(self, amount: float) -> np.ndarray:
        """Return, on the head's coarse grid, how far away each pixel's new content lies, in the view's pixels."""
        if amount > 0:
            retreat = _smoothed(_least_near(self.room)) + 1e-6
            retreat *= np.tanh(amount * _smoothed(self.wanted) / retreat)
        else:
            retreat = amount * _smoothed(_least_near(self.regrowth))
        loss = self.volume * np.clip(retreat / 0.1, 0, 1)
        lengths = np.linspace(0, REACH, STEPS)
        table = [
            np.interp(lengths, [start, edge + back, top - lost + 1e-6, top + BACKGROUND_GIVE], [0, -back, lost, 0])
            for start, edge, top, back, lost in zip(self.start, self.edge, self.top, retreat, loss, strict=True)
        ]
        along = look_up(blur(np.array(table, np.float32), 1.0), self.among_rays, border=cv2.BORDER_CONSTANT)
        return self.outward * along[..., None]


def _least_near(by_ray: np.ndarray) -> np.ndarray:
    return cv2.erode(by_ray[:, None], np.ones((3, 1)))[:, 0]


def _smoothed(by_ray: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(by_ray[:, None], (1, 0), 0, sigmaY=SMOOTHING_RAYS)[:, 0]
