"""What the Age tab's panels share: the settings that the page holds, and the way a panel joins the tab."""

import uuid
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import gradio as gr
import numpy as np

from facecore import AgeStudy, Face, age_study
from facecore.aging.options import Options
from facecore.errors import FacecoreError
from facecore.photo import Alpha, Rgb, cut_out
from facecore.server.limits import PAGE_EVENT
from facecore.server.photo_cache import EXPIRED, Selection
from facecore.server.result_files import download_file, download_suffix
from facecore.ui.widgets.picker import PROGRESS, Updates, refusals_shown

Values: TypeAlias = dict[Any, Any]  # by component, as the browser sent them
QUIET_EVENT: dict[str, Any] = {**PAGE_EVENT, "preprocess": False, "show_progress": "hidden"}


@dataclass(frozen=True, eq=False)
class AgeSettings:
    """The chosen face, with all that the page asks of it."""

    selection: Selection
    face: Face
    target: float
    options: Options

    def study(self) -> AgeStudy:
        return age_study(self.face, self.target, **self.options.keywords())

    @property
    def key(self) -> int:
        """Changes with anything but the target age that changes the result."""
        return hash(_identity([self.selection, self.face, *self.options.keywords().items()]))

    def file_name(self, ending: str) -> str:
        return f"{self.selection.upload.stem[:50]}-{ending}"

    def download(self, picture: Rgb, alpha: Alpha | None, tag: str) -> str:
        """Write a result as a JPEG, or as a PNG to keep its transparency."""
        return download_file(cut_out(picture, alpha), self.file_name(tag + download_suffix(alpha)))


def _identity(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_identity, value))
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

    def __init__(self, button: gr.Button, controls: set[Any], picture: gr.Image) -> None:
        super().__init__()
        self._button, self._controls, self._progress_on, self._made_for = button, controls, picture, gr.State()
        self.inputs.append(self._made_for)
        self.triggers.append(self._made_for.change)  # the settings may have changed while it worked

    @abstractmethod
    def make(self, values: Values, settings: AgeSettings, progress: gr.Progress) -> Updates: ...

    @abstractmethod
    def unmade(self) -> Updates: ...

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        stale = values[self._made_for] is not None and values[self._made_for][0] != settings.key
        return {**(self.unmade() if stale else {}), self._button: gr.update(interactive=True)}

    def blank(self) -> Updates:
        return {**self.unmade(), self._button: gr.update(interactive=False)}

    def wire(self, reader: SettingsReader) -> None:
        def on_make(values: Values, progress: gr.Progress = PROGRESS) -> Updates:
            with refusals_shown():
                settings = reader.required(values)
                return {**self.make(values, settings, progress), self._made_for: (settings.key, uuid.uuid4())}

        event = {**QUIET_EVENT, "trigger_mode": "once", "show_progress": "full", "show_progress_on": self._progress_on}
        self._button.click(on_make, reader.inputs | self._controls, [self._made_for, *self.unmade()], **event)
