"""The Age tab's panel for aging everyone in a photo."""

from collections.abc import Hashable
from functools import partial

import gradio as gr
from pydantic import BaseModel, FiniteFloat, TypeAdapter

from facecore import AgeStudy, Face
from facecore.aging.options import AGE_RANGE, GROUP_OPTIONS
from facecore.aging.outputs.group_photo import Member, aged_group
from facecore.geometry.align import Window
from facecore.server.result_files import data_url, screen_file
from facecore.ui.age.panel import AgeSettings, SlowPanel, fingerprint
from facecore.ui.age.sketch import SketchPanel
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.markup import note
from facecore.ui.widgets.picker import Updates, slider_value
from facecore.ui.widgets.scripted import Cards
from facecore.ui.widgets.stage import result_picture

SLIDER_YEARS, FIRST_YEARS = (-50, 70), 30
THUMBNAIL = Window(1.5, 88, drop=-0.1)
ADVICE = (
    "Each face moves by these years, or to a target of its own. Choose a face above to correct its age or sex. "
    "Nobody is made younger than 18, or made to look it."
)


class Card(BaseModel):
    included: bool = True
    target: FiniteFloat | None = None


class GroupPanel(SlowPanel):
    def __init__(self, sketches: SketchPanel) -> None:
        self._sketches = sketches
        with gr.Accordion("Everyone in the photo", open=False, elem_classes="options") as fold, gr.Row():
            with gr.Column(scale=2, min_width=280):
                self._years = gr.Slider(*SLIDER_YEARS, FIRST_YEARS, step=1, label="Years", buttons=[])
                self._cards = Cards("age-members", padding=False)
                with gr.Row(elem_classes="actions"):
                    make = gr.Button("Age everyone", variant="primary", interactive=False, size="md", min_width=140)
                    self._download = gr.DownloadButton("↓ Group photo", interactive=False, size="md", min_width=140)
                self._note = gr.HTML(note(ADVICE), elem_id="age-everyone-note", elem_classes="note-slot")
            with gr.Column(scale=3, min_width=280):
                self._picture = gr.Image(**result_picture("Everyone", "age-everyone"))
        super().__init__(fold, make, [self._years, self._cards.edits], self._picture)

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        updates = super().show(values, settings, study)
        if values[self._is_open]:
            cards = (_card(settings.selection.person_at(n), n + 1, face) for n, face in enumerate(settings.faces))
            updates[self._cards.form] = f"<form>{''.join(cards)}</form>"
        return updates

    def blank(self) -> Updates:
        return {**super().blank(), self._cards.form: ""}

    def unmade(self) -> Updates:
        return {
            self._picture: None,
            self._note: note(ADVICE),
            self._download: gr.update(value=None, interactive=False),
        }

    def request(self, values: Values, settings: AgeSettings) -> Hashable:
        members = [list(vars(member).values()) for member in self._members(values, settings)]
        options = list(settings.options.keywords(GROUP_OPTIONS).values())
        return fingerprint([settings.selection.id, values[self._years], members, options])

    def make(self, values: Values, settings: AgeSettings, progress: gr.Progress) -> Updates:
        years, members = slider_value(values[self._years], self._years), self._members(values, settings)
        by_face = partial(progress.tqdm, desc="Aging", unit="faces")
        options = settings.options.keywords(GROUP_OPTIONS)
        picture, alpha, targets = aged_group(members, years, settings.selection.alpha(), by_face, options)
        ages = (
            f"{number}: left out" if target is None else f"{number}: {member.face.age:.0f} to {target:.0f}"
            for number, (member, target) in enumerate(zip(members, targets, strict=True), 1)
        )
        path = settings.download(picture, alpha, f"years{years:+g}")
        return {
            self._picture: screen_file(picture),
            self._note: note(f"Face {', face '.join(ages)}."),
            self._download: gr.update(value=path, interactive=True),
        }

    def _members(self, values: Values, settings: AgeSettings) -> list[Member]:
        edits = TypeAdapter(dict[str, Card]).validate_json(values[self._cards.edits] or "{}")
        members = []
        for index, face in enumerate(settings.faces):
            card = edits.get(person := settings.selection.person_at(index), Card())
            members.append(Member(face, card.target, not card.included, self._sketches.sketch(values, person, face)))
        return members


def _card(person: str, number: int, face: Face) -> str:
    return (
        f'<fieldset data-card="{person}" aria-label="Face {number}">'
        f'<img src="{data_url(THUMBNAIL.crop(face.photo, face.frame))}" alt="">'
        f'<label><input name="included" type="checkbox" checked> {number}. {face.sex.title()}, {face.age:.0f}</label>'
        f'<label>Target <input name="target" type="number" min="{AGE_RANGE[0]}" max="{AGE_RANGE[1]}" '
        'placeholder="by years"></label></fieldset>'
    )
