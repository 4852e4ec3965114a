"""Age a clip: a few frames a second in full, and the rest from those."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from facecore.aging.ager import AgeStudy, study_with
from facecore.aging.minors import ADULT_AGE
from facecore.aging.options import OPTIONS, Options, documenting
from facecore.aging.outputs.timeline import Progress
from facecore.aging.prepared import PreparedPerson
from facecore.aging.sketch import Sketch
from facecore.bundle import Bundle, default_bundle
from facecore.errors import FacecoreError
from facecore.face.detector import propose
from facecore.face.face import Face
from facecore.face.finder import SCAN_PX, describe
from facecore.geometry.align import Frame, resample
from facecore.mp4 import Still, writing_mp4
from facecore.photo import Rgb
from facecore.video.carrying import KeyFrame, aged_between
from facecore.video.clip import Clip
from facecore.video.person import Person, preview_of
from facecore.video.sound import Sound
from facecore.video.tracking import Sighting, Tracker

# A key frame is due after so many frames, or once the head has turned or been covered so much since the last.
MOST_APART_FRAMES, MOST_SURPRISE, MOST_RESHAPING = 15, 0.22, 0.025
HELD_PIXELS, LEAST_HELD_FRAMES = 20e6, 6  # the frames between two key frames are held, so large ones are fewer
LEAST_NEIGHBOUR = 0.6  # the detector's score for another face, whose hair is then left alone


@documenting(OPTIONS)
def reage_video(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    age: float,
    *,
    face: int = 1,
    at: float | None = None,
    from_age: float | None = None,
    sex: str | None = None,
    progress: Progress = iter,
    **options: Any,
) -> None:
    """Write an MP4, MOV or WebM video as an MP4, with one person at another age.

    They are face number `face`, largest first, in the frame `at` so many seconds, or else in an early frame that shows
    them well. `from_age` and `sex` replace the estimates. A sketch or a protected area is drawn over that frame, and
    moves with the head. A result that would look under 18, and younger than the person, is refused.
    """
    checked = Options(**options)
    age_clip(Clip.open(source), Path(target), age, Subject(face, at, from_age, sex), lambda _: checked, progress)


@dataclass(frozen=True)
class Subject:
    """Who is aged, and what is known of them, as `reage_video` takes it."""

    number: int = 1
    at: float | None = None
    age: float | None = None
    sex: str | None = None

    def face_in(self, clip: Clip, bundle: Bundle) -> Face:
        faces = preview_of(clip, bundle, self.number, self.at).faces
        return faces[int(self.number) - 1].replace(age=self.age, sex=self.sex)


def age_clip(
    clip: Clip,
    target: Path,
    age: float,
    subject: Subject,
    options_over: Callable[[Rgb], Options],
    progress: Progress = iter,
    origin: str = "",
) -> None:
    """`options_over` fits the options to the frame in which the subject is chosen."""
    if target.suffix.lower() != ".mp4":
        raise FacecoreError(f"Cannot write {target}: a video's name ends in .mp4.")
    if os.path.exists(target) and target.samefile(clip.path):  # noqa: PTH110 (Path's test raises on a very long name)
        raise FacecoreError(f"{target} is the video itself, which is never replaced. Choose another name.")
    chosen = subject.face_in(clip, bundle := default_bundle())
    ager = VideoAger.of(chosen, age, options_over(chosen.photo), bundle)
    with closing(saving_aged(clip, target, ager, origin)) as steps:
        for _ in progress(range(clip.frame_count)):
            next(steps, None)
        deque(steps, maxlen=0)


@dataclass(frozen=True, eq=False)
class VideoAger:
    """Ages any frame of one person in the same way: the chosen face decides the prediction and the creases."""

    chosen: Face
    age: float
    options: Options
    bundle: Bundle
    shared: PreparedPerson = field(default_factory=PreparedPerson)

    @classmethod
    def of(cls, chosen: Face, age: float, options: Options, bundle: Bundle) -> "VideoAger":
        """Refuse now whatever the chosen frame shows to be wrong."""
        if options.frame == "portrait":
            raise FacecoreError('A video keeps its whole frame, so the frame cannot be "portrait".')
        options.check_fit(chosen.photo)
        if isinstance(options.sketch, np.ndarray):
            options = replace(options, sketch=Sketch.drawn_on(options.sketch, chosen.landmarks))
        ager = cls(chosen, age, options, bundle)
        ager._checked(chosen, options, "")
        return ager

    def study(self, sighting: Sighting) -> AgeStudy:
        rgb, landmarks, chosen, options = sighting.still.rgb, sighting.landmarks, self.chosen, self.options
        assert landmarks is not None
        everyone = [proposal.frame for proposal in propose(rgb, SCAN_PX[0], LEAST_NEIGHBOUR, self.bundle)]
        face = describe(rgb, landmarks, self.bundle, everyone).replace(age=chosen.age, sex=chosen.sex)
        if options.protect is not None:
            mask = options.protect.astype(np.float32)
            options = replace(
                options, protect=resample(mask, Frame.fit(landmarks, chosen.landmarks), rgb.shape[1::-1]).clip(0, 1)
            )
        return self._checked(face, options, f" at {float(sighting.still.start):.1f} s")

    def _checked(self, face: Face, options: Options, when: str) -> AgeStudy:
        if (study := study_with(face, self.age, options, self.bundle, self.shared)).is_portrait:
            raise FacecoreError(
                f"This face would be or look under {ADULT_AGE}{when}, and younger than it is. That is only ever made "
                "as a head-and-neck portrait from a photo, never as a video. Choose an older age."
            )
        return study

    def aged(self, stills: Iterable[Still]) -> Generator[Still]:
        """Yield every frame in order. One core follows the person and ages key frames, and the other fills in."""
        tracker, drawn = Tracker(Person(self.chosen, self.bundle), self.bundle), deque[Future[Still]]()
        second_core = ThreadPoolExecutor(1)
        try:
            for sighting, keys in self._keyed(tracker.follow(stills)):
                drawn.append(second_core.submit(_drawn, sighting, keys))
                while drawn and (len(drawn) > _most_apart(sighting.still) or drawn[0].done()):
                    yield drawn.popleft().result()
            yield from (future.result() for future in drawn)
        finally:
            second_core.shutdown(cancel_futures=True)

    def _keyed(self, sightings: Iterable[Sighting]) -> Iterator[tuple[Sighting, Sequence[KeyFrame]]]:
        """Yield each frame with the key frames on either side of it; a key frame has itself, and an empty one none."""
        key: KeyFrame | None = None
        since: list[Sighting] = []
        for sighting in chain(sightings, [None]):
            if key and since and not (sighting and sighting.follows and _is_near(key.sighting, [*since, sighting])):
                earlier, key = key, KeyFrame.of(since[-1], self.study(since[-1]))
                yield from ((between, (earlier, key)) for between in since[:-1])
                yield key.sighting, (key,)
                since = []
            if sighting is None:
                return
            if sighting.follows:
                since.append(sighting)
            else:
                key = None if sighting.landmarks is None else KeyFrame.of(sighting, self.study(sighting))
                yield sighting, (key,) if key else ()


def _most_apart(still: Still) -> int:
    return int(np.clip(3 * HELD_PIXELS / still.rgb.size, LEAST_HELD_FRAMES, MOST_APART_FRAMES))


def _is_near(key: Sighting, since: Sequence[Sighting]) -> bool:
    """Say whether the last of these frames could be the next key frame."""
    last = since[-1].landmarks
    assert key.landmarks is not None and last is not None
    reshaping = np.linalg.norm((Frame.fit(last, key.landmarks).outward(last) - key.landmarks)[:, :2], axis=1).mean()
    is_alike = sum(one.surprise for one in since) < MOST_SURPRISE and reshaping < MOST_RESHAPING * key.frame.scale
    return len(since) <= _most_apart(key.still) and bool(is_alike)


def _drawn(sighting: Sighting, keys: Sequence[KeyFrame]) -> Still:
    if not keys:
        return sighting.still
    first, last = keys[0].sighting.still.start, keys[-1].sighting.still.start
    shares = [1 - (later := float((sighting.still.start - first) / (last - first))), later] if keys[1:] else [1.0]
    return replace(sighting.still, rgb=aged_between(sighting, keys, shares))


def saving_aged(clip: Clip, target: Path, ager: VideoAger, origin: str = "") -> Generator[int]:
    """Write the result a frame at a time, yielding how many are done. If it is closed early, no file is left."""
    with (
        writing_mp4(target, ager.chosen.photo.shape, clip.rate, clip.colours, origin) as mp4,
        closing(Sound(clip, mp4.container)) as sound,
        closing(clip.stills()) as stills,
        closing(ager.aged(stills)) as aged,
    ):
        for done, still in enumerate(aged, 1):
            mp4.write(still)
            sound.write_until(float(still.start))
            yield done
        sound.write_until(float("inf"))
