"""The Age tab's panel for painting over what must stay as it is. Its strokes lie over the photo, for all its faces."""

from typing import Any

import numpy as np

from facecore import AgeStudy, Face
from facecore.aging.drawing import MASK_INK, mask_from_lines
from facecore.geometry.box import Box
from facecore.geometry.filters import resized
from facecore.server.photo_cache import Selection
from facecore.server.result_files import data_url
from facecore.ui.age.pad import PadPanel
from facecore.ui.age.panel import AgeSettings
from facecore.ui.widgets.events import Values

HAT_TO_SHOULDERS = np.array([[-1.3, -1.5], [1.3, -1.5], [-1.3, 1.3], [1.3, 1.3]])  # in face heights
VIEW_PX = 800  # the longer side: twice the pad's width, for dense displays
BRUSH_SIZES = 1, 20, 7  # least, most and first, in percent of the view's longer side
ADVICE = "Paint over whatever should stay as it is, such as a hat."


def view_of(face: Face, study: AgeStudy) -> Box:
    """Return the head with its hat and shoulders, and all else that the aging can change."""
    changed = study.changed
    corners = [(changed.left, changed.top), (changed.right, changed.bottom)]
    return Box.around(np.vstack([face.frame.outward(HAT_TO_SHOULDERS), corners]), 0, face.photo.shape)


class ProtectPanel(PadPanel):
    def __init__(self) -> None:
        super().__init__("protect", "Protect an area", "protected area", MASK_INK, BRUSH_SIZES)

    def owner(self, selection: Selection) -> str:
        return str(selection.id)

    def guides(self, values: Values, selection: Selection, face: Face) -> dict[str, Any]:
        return {"protect": mask_from_lines(self.lines(values, self.owner(selection)), face.photo)}

    def backdrop(self, settings: AgeSettings, study: AgeStudy) -> dict[str, Any]:
        view = view_of(settings.face, study)
        if study.is_portrait:  # a child's face is never shown over these shoulders
            picture = resized(settings.face.photo[view.slices], view.zoomed_hw(VIEW_PX / view.longer_side))
        else:
            view = view.within(study.box)
            picture = study.aged(study.excerpt(view, VIEW_PX))
        return {
            "picture": data_url(picture),
            "view": [view.left, view.top, view.right - view.left, view.bottom - view.top],
            "widths": dict.fromkeys(MASK_INK, view.longer_side / 100),
        }

    def advice(self, settings: AgeSettings) -> str:
        return ADVICE
