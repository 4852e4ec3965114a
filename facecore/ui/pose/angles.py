"""The two angles: their sliders, their words, and where they start for a new face."""

import json
from typing import Any

import gradio as gr
import numpy as np

from facecore import Face
from facecore.pose.options import ONE_SIDED_YAW, PITCH_RANGE, YAW_RANGE
from facecore.ui.widgets.events import at_once
from facecore.ui.widgets.picker import Updates, slider_value

FIRST_TURN = 20.0  # degrees from the photo's own angle
OWN_WITHIN = 0.5  # degrees; the caption rounds the photo's angles, and its numbers must give the photo
# A slider that the visitor has moved meanwhile is left alone.
TAKE_OFFER = """(offer, ...held) => {
  const [sent, start] = JSON.parse(offer || "[[]]");
  return String(sent) === String(held) ? start : [undefined, undefined];
}"""


def in_words(yaw: float, pitch: float) -> str:
    """Left and right are the picture's."""
    ways = (yaw, "left", "right"), (pitch, "down", "up")
    words = [f"{abs(angle):g}° {more if angle > 0 else less}" for angle, less, more in ways if angle]
    return " and ".join(words) or "the front"


def starting_angles(face: Face) -> tuple[float, float]:
    """Return a view that the photo can give well: a turned face comes round, and one from the front turns away."""
    inwards = abs(face.yaw) > ONE_SIDED_YAW
    yaw = face.yaw + FIRST_TURN * (-np.sign(face.yaw) if inwards else -1 if face.yaw < -5 else 1)
    return round(yaw), round(float(np.clip(face.pitch, *PITCH_RANGE)))


class Angles:
    """Until the visitor sets the sliders, they start afresh for each face."""

    def __init__(self) -> None:
        style: dict[str, Any] = {"step": 0.5, "buttons": [], "elem_classes": "main-slider", "min_width": 240}
        with gr.Row():
            self.yaw = gr.Slider(*YAW_RANGE, FIRST_TURN, label="Yaw: left or right", elem_id="pose-yaw", **style)
            self.pitch = gr.Slider(*PITCH_RANGE, 0, label="Pitch: down or up", elem_id="pose-pitch", **style)
        self.sliders = [self.yaw, self.pitch]
        self.started = gr.State((FIRST_TURN, 0))
        self._offer = gr.Textbox(visible="hidden", container=False, elem_classes="unseen")
        self.outputs = [self.started, self._offer]
        self._offer.change(None, [self._offer, *self.sliders], self.sliders, js=TAKE_OFFER)

    def face_the_front_on(self, button: gr.Button) -> None:
        button.click(**at_once(dict.fromkeys(self.sliders, 0)))

    def of(self, face: Face, values: dict[Any, Any]) -> tuple[float, float]:
        """Return the yaw and pitch that the page asks for."""
        # A lone minus sign, on the way to a number, arrives as None.
        held = tuple(slider_value(values[slider] or 0, slider) for slider in self.sliders)
        yaw, pitch = starting_angles(face) if held == values[self.started] else held
        own = abs(yaw - face.yaw) <= OWN_WITHIN and abs(pitch - face.pitch) <= OWN_WITHIN
        return (face.yaw, face.pitch) if own else (yaw, pitch)

    def updates(self, face: Face, values: dict[Any, Any]) -> Updates:
        """Move the sliders to the face's starting angles, if those are what `of` gives."""
        held, start = tuple(values[slider] for slider in self.sliders), starting_angles(face)
        if held != values[self.started] or held == start:
            return {}
        return {self.started: start, self._offer: json.dumps([held, start])}
