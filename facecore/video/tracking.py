"""Follow one person's mesh from frame to frame, and find them again after they were lost."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from facecore.bundle import Bundle
from facecore.face.face import Face
from facecore.face.finder import LEAST_FACE_PX, MOST_PASSES, describe, faces_in, fit_mesh
from facecore.geometry.align import Frame, Placement, Window
from facecore.geometry.filters import ramp
from facecore.geometry.mesh import Mesh
from facecore.geometry.warp import look_up
from facecore.mp4 import Still
from facecore.video.motion import Motion, seen_through
from facecore.video.person import Person

NOWHERE = Frame(0, 1)
WINDOW = Window(1.6, 96)
FACE_IN_WINDOW = np.s_[20:76, 26:70]
JOLT_ERROR = 0.02  # the median over a face; a hand that crosses it stays below, and a cut to a lookalike is above
NOTICED_ERROR = 0.05, 0.12
NOTICED_GAIN = 0.01, 0.25  # in log brightness
# The flow is steady but drifts, and the landmark network is true but trembles. So a point moves towards the
# network's answer by this share if they are this far apart, in face heights.
PULL_AT, PULL = (0.008, 0.04), (0.15, 0.8)
CALM_SURPRISE = 0.02  # below it, the flow alone moves the mesh between runs of the network
MESH_EVERY, CHECK_EVERY, SEARCH_EVERY = 3, 6, 5  # frames between meshes, checks of identity, and searches
MOST_UNSURE = 10  # frames for which a head whose face cannot be made out is followed
LOOK_BACK_FRAMES, LOOK_BACK_PIXELS = 30, 40e6  # kept, so that a person can be followed back from where they are known


@dataclass(frozen=True)
class Sighting:
    """One frame, and where the person is in it."""

    still: Still
    landmarks: np.ndarray | None = None
    frame: Frame = NOWHERE  # from upright face heights to the still's pixels
    is_sure: bool = True  # the landmark network saw a face, and not the flow alone
    follows: bool = False  # it was reached from the frame before, or that from it
    surprise: float = 0  # how much of the head, or of its light, is not explained by motion from the last frame
    strength: float = 1  # below 1 as the person is lost from sight


class Tracker:
    def __init__(self, person: Person, bundle: Bundle) -> None:
        self._person, self._bundle = person, bundle
        self._mean_shape = bundle.model("mesh", Mesh).mean_shape

    def follow(self, stills: Iterable[Still]) -> Iterator[Sighting]:
        """Yield every frame in order, a second or so late."""
        source, passed = iter(stills), deque[Sighting]()
        while found := (yield from self._search(source, passed)):
            earlier = list(self._run(found, (passed.pop() for _ in range(len(passed))), lost := deque[Sighting]()))
            yield from (*passed, *lost)
            yield from (replace(one, follows=at > 0) for at, one in enumerate([*reversed(earlier), found]))
            passed.clear()
            yield from self._run(found, map(Sighting, source), passed)
        yield from passed

    def _search(self, stills: Iterator[Still], passed: deque[Sighting]) -> Generator[Sighting, None, Sighting | None]:
        """Return the next sighting. The frames before it go into `passed`, and are yielded when that is full."""
        waiting = chain([passed.pop().still] if passed else [], stills)
        for count, still in enumerate(waiting):
            if found := self._find(still, searching=count % SEARCH_EVERY == 0):
                return found
            passed.append(Sighting(still))
            if len(passed) > min(LOOK_BACK_FRAMES, LOOK_BACK_PIXELS * 3 / still.rgb.size):
                yield passed.popleft()
        if passed and (found := self._find(passed[-1].still, searching=True)):
            passed.pop()
            return found
        return None

    def _find(self, still: Still, *, searching: bool) -> Sighting | None:
        if (face := self._person.chosen_in(still.rgb)) is None and searching:
            face = self._person.among(faces_in(still.rgb, self._bundle))
        return Sighting(still, face.landmarks, face.frame) if face else None

    def _run(self, sure: Sighting, frames: Iterable[Sighting], lost: deque[Sighting]) -> Iterator[Sighting]:
        """Follow the person, forwards or backwards, until a frame that lacks them, which goes into `lost`."""
        unsure: list[Sighting] = []
        for count, frame in enumerate(frames, 1):
            here, is_jolt = self._step(unsure[-1] if unsure else sure, frame.still, count % MESH_EVERY > 0)
            if here.is_sure and (is_jolt or unsure):
                is_lost = not self._person.is_same(self._face(here), self._face(sure))
            elif here.is_sure:
                is_lost = count % CHECK_EVERY == 0 and not self._person.is_still(self._face(here))
            else:
                is_lost = is_jolt or len(unsure) == MOST_UNSURE
            if is_lost:
                lost.append(frame)
                break
            unsure.append(here)
            if here.is_sure:
                yield from unsure
                sure, unsure = here, []
        yield from (replace(one, strength=1 - at / (len(unsure) + 1)) for at, one in enumerate(unsure, 1))

    def _step(self, last: Sighting, still: Still, may_coast: bool) -> tuple[Sighting, bool]:
        """Return where the mesh has gone, and whether the face changed so much that it may be another's."""
        assert last.landmarks is not None
        window = last.frame @ WINDOW.frame
        before, after = (seen_through(one, window, (WINDOW.side_px,) * 2) for one in (last.still, still))
        motion = Motion.between(before, after, finest_scale=1)
        moved = look_up(motion.places, window.inward(last.landmarks[:, None, :2]).astype(np.float32))[:, 0]
        carried = np.c_[window.outward(moved), last.landmarks[:, 2]]
        shift = Frame.fit(last.landmarks, carried)
        surprise = float(ramp(motion.error, *NOTICED_ERROR).mean() + ramp(abs(np.log(motion.gain)), *NOTICED_GAIN))
        is_jolt = bool(np.median(motion.error[FACE_IN_WINDOW]) > JOLT_ERROR)
        if may_coast and last.is_sure and surprise < CALM_SURPRISE and not is_jolt:
            return Sighting(still, carried, shift @ last.frame, follows=True, surprise=surprise), False
        fit = fit_mesh(still.rgb, shift @ last.frame, self._bundle, MOST_PASSES if is_jolt else 1)
        if is_sure := fit.odds > 0 and fit.placement.frame.scale >= LEAST_FACE_PX:
            apart = np.linalg.norm((fit.landmarks - carried)[:, :2], axis=1, keepdims=True) / last.frame.scale
            landmarks = carried + (fit.landmarks - carried) * (1 if is_jolt else np.interp(apart, PULL_AT, PULL))
        else:
            landmarks = shift.outward(last.landmarks)
        frame = Placement.of(landmarks, self._mean_shape).frame
        return Sighting(still, landmarks, frame, is_sure, follows=True, surprise=surprise), is_jolt

    def _face(self, sighting: Sighting) -> Face:
        assert sighting.landmarks is not None
        return describe(sighting.still.rgb, sighting.landmarks, self._bundle)
