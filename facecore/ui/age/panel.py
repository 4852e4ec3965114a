"""What the Age tab's panels share: the settings that the page holds, and the way a panel joins the tab."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import gradio as gr
import numpy as np

from facecore import AgeStudy, Face, age_study
from facecore.aging.minors import ADULT_AGE
from facecore.aging.options import Options
from facecore.errors import FacecoreError
from facecore.geometry.box import Box
from facecore.photo import Alpha, Rgb, cut_out
from facecore.server.photo_cache import EXPIRED, Selection
from facecore.server.result_files import close_up, download_file, download_suffix
from facecore.ui.age.slot import Slot
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.on_request import make_on_request
from facecore.ui.widgets.picker import Updates

SMALL_BODY_AGE = 13  # an adult's head looks wrong on the body of anyone younger


def frame_for(chosen: str | None, face_age: float, target: float) -> str:
    """Return the frame that the visitor chose, or else the one that suits the ages."""
    return chosen or ("portrait" if face_age < SMALL_BODY_AGE and target >= ADULT_AGE else "photo")


@dataclass(frozen=True, eq=False)
class AgeSettings:
    """The chosen face, with all that the page asks of it."""

    selection: Selection
    face: Face
    faces: list[Face]  # all of the photo's, with their corrections
    target: float
    options: Options  # with the frame that is in force at the target
    chosen_frame: str | None

    def study(self) -> AgeStudy:
        return age_study(self.face, self.target, **self.options.keywords())

    def at(self, target: float) -> "AgeSettings":
        """Return what the page would ask for at another target."""
        frame = frame_for(self.chosen_frame, self.face.age, target)
        return replace(self, target=target, options=replace(self.options, frame=frame))

    def view(self, study: AgeStudy) -> Box:
        """Return the part of a result that the page shows."""
        is_whole = not study.is_portrait and self.options.frame == "photo"
        return close_up(self.face.photo.shape, self.face.box) if is_whole else study.box

    @property
    def key(self) -> int:
        """Changes with anything but the target age that changes the result."""
        asked = self.options.keywords() | {"frame": self.chosen_frame}
        return hash(fingerprint([self.selection.person, self.face, *asked.items()]))

    def file_name(self, ending: str) -> str:
        return f"{self.selection.upload.stem[:50]}-{ending}"

    def download(self, picture: Rgb, alpha: Alpha | None, tag: str) -> str:
        """Write a result as a JPEG, or as a PNG to keep its transparency."""
        return download_file(cut_out(picture, alpha), self.file_name(tag + download_suffix(alpha)))


def fingerprint(value: Any) -> Hashable:
    """Return what stays equal, from event to event, for settings that give the same result."""
    if isinstance(value, list | tuple):
        return tuple(map(fingerprint, value))
    if isinstance(value, np.ndarray):
        return zlib.crc32(value.data)
    return (value.box, value.age, value.sex) if isinstance(value, Face) else getattr(value, "key", value)


@dataclass(frozen=True)
class SettingsReader:
    """Lets a panel's own events read the whole tab's settings from `inputs`."""

    inputs: set[Any]
    read: Callable[[Values], AgeSettings | None]

    def required(self, values: Values) -> AgeSettings:
        if (settings := self.read(values)) is None:
            raise FacecoreError(EXPIRED)
        return settings


class Panel:
    """A folding part of the tab, built in the current layout. The tab redraws all of them in one event."""

    def __init__(self) -> None:
        self.inputs: list[Any] = []  # the components that `guides` and `show` read
        self.triggers: list[Any] = []  # the events on which the tab is redrawn
        self.slots: list[Slot] = []  # the tab reads these, and is redrawn when they change

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        """Return the options that this panel adds to `age_study`."""
        return {}

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        return {}

    def blank(self) -> Updates:
        """Return what the panel shows without a result. It names every component that `show` may update."""
        return {}

    def wire(self, reader: SettingsReader) -> None:
        """Add the panel's own events, if it has any."""

    def _watch(self, accordion: gr.Accordion) -> gr.Checkbox:
        """Return an input that says whether a panel is open, so that a closed one costs nothing."""
        is_open = gr.Checkbox(visible="hidden")
        accordion.expand(None, None, is_open, js="() => true")
        accordion.collapse(None, None, is_open, js="() => false")
        self.inputs.append(is_open)
        self.triggers.append(is_open.change)
        return is_open


class SlowPanel(Panel, ABC):
    """A panel whose work waits for its button, shows progress, and is taken down when the settings change."""

    def __init__(self, fold: gr.Accordion, button: gr.Button, controls: list[Any], picture: gr.Image) -> None:
        super().__init__()
        self._button, self._controls, self._progress_on = button, controls, picture
        self._is_open = self._watch(fold)
        self._drawn_for = gr.Textbox(visible="hidden")  # changes with the settings; empty when there is nothing to see

    @abstractmethod
    def make(self, values: Values, settings: AgeSettings, progress: gr.Progress) -> Updates: ...

    @abstractmethod
    def request(self, values: Values, settings: AgeSettings) -> Hashable:
        """Sum up all that `make` depends on."""

    @abstractmethod
    def unmade(self) -> Updates: ...

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        drawn_for = str(settings.key) if values[self._is_open] else ""
        return {self._drawn_for: drawn_for, self._button: gr.update(interactive=bool(drawn_for))}

    def blank(self) -> Updates:
        return {**self.unmade(), self._drawn_for: "", self._button: gr.update(interactive=False)}

    def wire(self, reader: SettingsReader) -> None:
        def request(values: Values) -> Hashable:
            with suppress(FacecoreError):  # the tab's caption says why
                return self.request(values, reader.required(values)) if values[self._drawn_for] else None
            return None

        make_on_request(
            self._button,
            lambda values, progress: self.make(values, reader.required(values), progress),
            request,
            unmade=self.unmade(),
            controls=self._controls,
            inputs={*reader.inputs, self._drawn_for},
            changes=[self._drawn_for.change],
            progress_on=self._progress_on,
        )
