"""Make the hard cases that the labelled sets lack: dark rooms, grey hair, hats, hands and touching neighbours."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from facecore.face.parts import FACE_PARTS, GLASSES_PARTS, PARSER_FACE_PX, Part, hints
from facecore.geometry import regions
from facecore.geometry.align import Frame
from facecore.geometry.filters import blur, grown, luminance, times
from facecore.training.packing import decoded
from facecore.training.parsing.heads import LabelledHead
from facecore.training.parsing.manual import NECK_OR_BEARD, SKIN_OR_BEARD, UNKNOWN

Item = TypeVar("Item")

SET_SHARES = {
    "celebamask": 0.52,
    "figaro": 0.12,
    "ciplab": 0.11,
    "omi": 0.04,
    "helen": 0.09,
    "lfw": 0.1,
    "sfhq_elderly": 0.01,
    "officials": 0.01,
}
OUTSIDE = 255  # beyond the edge of a photo
FACE_RIM = 0.04  # face heights by which the mesh may overshoot the face


@dataclass
class Collage:
    """A crop as it is put together. Colours run from 0 to 1."""

    rgb: np.ndarray
    labels: np.ndarray
    view: Frame  # from its pixels to the face heights of the head that is meant
    neighbours: list[Frame]

    @classmethod
    def of(cls, head: LabelledHead, view: Frame, side_px: int) -> "Collage":
        rgb = _seen(head.rgb, head.frame @ view, side_px, cv2.INTER_LINEAR, 0) / np.float32(255)
        labels = _seen(head.labels, head.frame @ view, side_px, cv2.INTER_NEAREST, OUTSIDE)
        return cls(rgb, labels, view, list(head.neighbours))

    def where(self, *labels: int) -> np.ndarray:
        return np.isin(self.labels, labels, kind="table").astype(np.float32)

    def paint(self, rgb: np.ndarray, area: np.ndarray, label: int | None = None, soft_px: float = 0.7) -> None:
        self.rgb += times(rgb - self.rgb, blur(area, soft_px))
        if label is not None:
            self.labels[area > 0.5] = label

    def lay(self, rgb: np.ndarray, area: np.ndarray, label: int, shadow: float) -> None:
        """Put a thing in front, with its shadow."""
        self.rgb = times(self.rgb, 1 - shadow * np.roll(blur(area, 3), 2, 0))
        self.paint(rgb, area, label)


def _seen(picture: np.ndarray, frame: Frame, side_px: int, interpolation: int, beyond: int) -> np.ndarray:
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, frame.matrix, (side_px, side_px), flags=flags, borderValue=(beyond,) * 4)


def _mean_colour(rgb: np.ndarray, area: np.ndarray) -> np.ndarray:
    """Never 0, so that it can be divided by."""
    return np.array(cv2.mean(rgb, area.view(np.uint8))[:3], np.float32) + 0.02


def _share(head: LabelledHead, *labels: int) -> float:
    """Return the area that has these labels, in square face heights."""
    return np.isin(head.labels, labels, kind="table").sum() / head.frame.scale**2


def rarity(head: LabelledHead) -> float:
    """Return how much more often to draw a head, since most of the labelled ones are young, bare and long-haired."""
    bald = _share(head, Part.HAIR) < 0.08 and _share(head, UNKNOWN) == 0
    traits = {
        3.0: _share(head, Part.HEADWEAR) > 0.05,
        2.0: bald,
        1.5: head.age > 55 or head.age < 13,
        1.2: _share(head, Part.BEARD) > 0.03,
        4.0: _share(head, *GLASSES_PARTS) > 0.02,
    }
    return 1 + sum(weight for weight, present in traits.items() if present)


class Collages:
    def __init__(self, sets: dict[str, list[LabelledHead]], work: Path, random: np.random.Generator) -> None:
        self.heads = [head for heads in sets.values() for head in heads]
        rarities = {name: np.array([rarity(head) for head in heads]) for name, heads in sets.items()}
        self.weights = np.concatenate([SET_SHARES[name] * each / each.sum() for name, each in rarities.items()])
        self.areas = np.array([head.labels.size * (PARSER_FACE_PX / head.frame.scale) ** 2 for head in self.heads])
        self.outlined = sets["celebamask"]  # the only heads whose every pixel is labelled
        self.hats = [head for head in self.outlined if _share(head, Part.HEADWEAR) > 0.12]
        self.scenes = list(decoded(dict(np.load(work / "samples" / "scenes.npz")), "pictures"))
        self.hands = list(decoded(dict(np.load(work / "heads" / "hands.npz")), "rgba", cv2.IMREAD_UNCHANGED))
        self.random = random

    def draw(self, side_px: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a crop from 0 to 1, the parser's hints for it, and its labels, some of them `OUTSIDE`."""
        weights = self.weights * np.minimum(self.areas / side_px**2, 1) ** 2  # large crops go to photos that fill them
        index = self.random.choice(len(weights), p=weights / weights.sum())
        head = self.heads[index]
        collage = Collage.of(head, self._view(head, side_px), side_px)
        if self._chance(0.2):
            collage.paint(self._scene(side_px), collage.where(OUTSIDE), Part.OTHER, 0.3)
        steps = {self._hand: 0.12, self._object: 0.06}
        if index < len(self.outlined):
            steps = {self._grey_hair: 0.17, self._other_room: 0.15, self._dark_room: 0.15} | steps
            steps = {self._hat: 0.1} | steps | {self._neighbour: 0.18}
        for step, share in steps.items():
            if self._chance(share):
                step(collage)
        oval = regions.region_mask(collage.view.inward(head.shape), [regions.OVAL], collage.labels.shape)
        collage.labels[(collage.labels == Part.OTHER) & (grown(oval, -FACE_RIM * PARSER_FACE_PX) > 0.5)] = Part.COVER
        error = Frame(complex(*self.random.normal(0, 0.008, 2)), np.exp(complex(*self.random.normal(0, 0.012, 2))))
        noticed = [neighbour for neighbour in collage.neighbours if self._chance(0.75)]
        planes = hints(error @ collage.view, (side_px, side_px), head.shape, noticed)
        if self._chance(0.5):
            return collage.rgb, planes, collage.labels
        planes[0] *= -1
        return collage.rgb[:, ::-1], planes[..., ::-1], collage.labels[:, ::-1]

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _pick(self, items: list[Item]) -> Item:
        return items[self.random.integers(len(items))]

    def _placed(self, centre: complex, zoom_spread: float, turn_spread: float) -> Frame:
        return Frame(centre, np.exp(complex(self.random.normal(0, zoom_spread), self.random.normal(0, turn_spread))))

    def _view(self, head: LabelledHead, side_px: int) -> Frame:
        """Place a crop anywhere on the head's picture, a little over its edges."""
        size = np.array(head.rgb.shape[1::-1])
        slack = np.maximum(size / 2 - side_px / PARSER_FACE_PX * head.frame.scale / 2, 0) + 0.1 * head.frame.scale
        centre = head.frame.inward(size / 2 + self.random.uniform(-slack, slack))
        to_crop = Frame(-side_px / PARSER_FACE_PX * (0.5 + 0.5j), 1 / PARSER_FACE_PX)
        return self._placed(complex(*centre), 0.07, 0.06) @ to_crop

    def _scene(self, side_px: int) -> np.ndarray:
        scene = self._pick(self.scenes)
        side = int(min(scene.shape[:2]) * self.random.uniform(0.25, 1))
        top, left = (self.random.integers(length - side + 1) for length in scene.shape[:2])
        return cv2.resize(scene[top : top + side, left : left + side], (side_px, side_px)) / np.float32(255)

    def _hair_colour(self, collage: Collage) -> np.ndarray:
        return _mean_colour(collage.rgb, collage.labels == Part.HAIR)

    def _grey_hair(self, collage: Collage) -> None:
        grey = luminance(collage.rgb) + 0.02
        grey = np.tanh((grey / self._hair_colour(collage).mean()) ** 0.65 * self.random.uniform(0.4, 1.1))
        tint = np.array([1, 0.98, self.random.uniform(0.88, 1.02)], np.float32)
        collage.paint(grey[..., None] * tint, grown(collage.where(Part.HAIR), -1), soft_px=1.6)

    def _other_room(self, collage: Collage) -> None:
        scene = blur(self._scene(len(collage.rgb)), self.random.uniform(0.3, 2))
        collage.paint(scene, collage.where(Part.OTHER), soft_px=1.0)

    def _dark_room(self, collage: Collage) -> None:
        """Bring the background, and often the clothes, close to the colour of the hair or darker."""
        area = collage.where(Part.OTHER, *[Part.CLOTHES] * self._chance(0.6))
        usual = _mean_colour(collage.rgb, area > 0)
        gain = self._hair_colour(collage) / usual * self.random.uniform(0.3, 1.2)
        collage.paint(collage.rgb * np.minimum(gain, 1), grown(area, 1), soft_px=1.0)

    def _hat(self, collage: Collage) -> None:
        place = self._placed(complex(0, self.random.normal(0, 0.04)), 0.05, 0.05)
        donor = Collage.of(self._pick(self.hats), place @ collage.view, len(collage.rgb))
        rgb = self.random.permutation(donor.rgb, 2) if self._chance(0.5) else donor.rgb
        dimming = self.random.uniform(0.15, 1.0) if self._chance(0.5) else 1.0
        collage.lay(rgb * dimming, donor.where(Part.HEADWEAR), Part.HEADWEAR, self.random.uniform(0, 0.6))

    def _neighbour(self, collage: Collage) -> None:
        centre = complex(self.random.choice([-1, 1]) * self.random.uniform(0.75, 1.25), self.random.normal(0, 0.3))
        place = self._placed(centre, 0.15, 0.2)
        other = Collage.of(self._pick(self.outlined), place.inverse() @ collage.view, len(collage.rgb))
        person = 1 - other.where(Part.OTHER, OUTSIDE)
        face = collage.where(*FACE_PARTS, SKIN_OR_BEARD, NECK_OR_BEARD)
        if self._chance(0.6) or (person * face).sum() > 0.1 * face.sum():
            person *= collage.where(Part.OTHER)
        collage.paint(other.rgb, person, Part.OTHER)
        collage.neighbours.append(place)

    def _hand(self, collage: Collage) -> None:
        hand = cv2.cvtColor(self._pick(self.hands), cv2.COLOR_BGRA2RGBA)[:, :: self.random.choice([-1, 1])]
        centre = complex(self.random.uniform(-0.55, 0.55), self.random.triangular(-0.7, 0.45, 0.7))
        size = self.random.uniform(0.75, 1.2) / len(hand)
        place = self._placed(centre, 0, 0.8) @ Frame(-size * len(hand) * (0.5 + 0.5j), size)
        seen = _seen(hand, place.inverse() @ collage.view, len(collage.rgb), cv2.INTER_LINEAR, 0) / np.float32(255)
        rgb, area = seen[..., :3], seen[..., 3]
        if (own := collage.labels == Part.SKIN).any():
            rgb = rgb * _mean_colour(collage.rgb, own) / _mean_colour(rgb, area > 0.9) * self.random.uniform(0.85, 1.2)
        collage.lay(rgb, grown(area, -1), Part.OTHER, self.random.uniform(0.1, 0.5))

    def _object(self, collage: Collage) -> None:
        """Lay a rod or a blob on the head, or a cloth over the mouth and nose."""
        area, rgb = np.zeros(collage.labels.shape, np.float32), self._scene(len(collage.rgb))
        if self._chance(0.35):
            corners = np.array([[-0.4, 0.03], [0, -0.09], [0.4, 0.03], [0.33, 0.38], [0, 0.55], [-0.33, 0.38]])
            outline = collage.view.inward(corners + self.random.normal(0, 0.025, corners.shape))
            area = regions.region_mask(outline, [range(len(corners))], area.shape)
            pattern, cloth = self.random.random() ** 3, self.random.random(3, np.float32) * (0.7 + 0.3 * blur(rgb, 3))
            rgb = pattern * rgb + (1 - pattern) * cloth
        else:
            start, end = np.rint(collage.view.inward(self.random.normal((0, 0.2), 0.35, (2, 2)))).astype(int)
            cv2.line(area, start, end, 1, int(self.random.uniform(0.04, 0.35) * PARSER_FACE_PX))
        collage.lay(rgb, area, Part.OTHER, self.random.uniform(0, 0.4))
