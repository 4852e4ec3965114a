"""The previews that are blended while the age is dragged."""

from collections.abc import Hashable
from dataclasses import astuple

from facecore import AgeStudy
from facecore.aging.options import SLIDER_AGE_RANGE
from facecore.aging.outputs.timeline import RENDERED_AGES
from facecore.server.result_files import file_url, screen_file
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.picker import Updates
from facecore.ui.widgets.previews import PREVIEW_PX, Asked, Previews


class LivePanel(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._previews = Previews("age", "age-target", at_once=3)

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        first, last = SLIDER_AGE_RANGE
        ages = sorted(age for age in {first, last, settings.face.age, *RENDERED_AGES} if first <= age <= last)
        return self._previews.beside(settings.key, settings.target, ages)

    def blank(self) -> Updates:
        return self._previews.blank()

    def wire(self, reader: SettingsReader) -> None:
        def draw(values: Values, asked: Asked) -> tuple[Hashable, list[dict[str, object]]]:
            settings = reader.required(values)
            return settings.key, [_preview(settings.at(age)) for age in asked.stops]

        self._previews.wire(draw, reader.inputs)


def _preview(settings: AgeSettings) -> dict[str, object]:
    study = settings.study()
    box = settings.view(study)
    shown = study.excerpt(box, min(box.longer_side, PREVIEW_PX))
    return {
        "stop": settings.target,
        "sides": [file_url(screen_file(picture)) for picture in (shown.pixels, study.aged(shown))],
        "isPortrait": study.is_portrait,
        "framing": str((astuple(box), study.is_portrait, study.has_new_body)),
    }
