"""The Evaluation tab's batch of photos, and what its contact sheet and studies share."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal

import gradio as gr
from pydantic import BaseModel, FiniteFloat, TypeAdapter

from facecore.aging.options import SLIDER_AGE_RANGE
from facecore.aging.outputs.timeline import Progress
from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto, Problems, carrying_on, take_in
from facecore.server.folders import EXAMPLES, results_folder
from facecore.server.limits import PAGE_EVENT
from facecore.ui.evaluation import html
from facecore.ui.widgets.batch_upload import deleting, file_choosers, uploaded_path
from facecore.ui.widgets.markup import note, report
from facecore.ui.widgets.picker import PROGRESS
from facecore.ui.widgets.scripted import Cards

MOST_PHOTOS = 12
GROUP_EXAMPLE = "two-people"  # its faces are among the other examples
AGES = [SLIDER_AGE_RANGE[0], *range(5, SLIDER_AGE_RANGE[1] + 1, 5)]
ADVICE = f"Up to {MOST_PHOTOS} photos; the largest face in each is used. Ages and sexes are estimates: correct them."
NO_PHOTOS = "Add photos first, or use the examples."
FULL = f"A batch holds at most {MOST_PHOTOS} photos."

Shown = tuple[list[AlbumPhoto], str, str]


class Card(BaseModel):
    """Only the fields that were edited count."""

    age: FiniteFloat | None = None
    sex: Literal["female", "male"] = "female"
    later: str = ""


def corrected(photos: list[AlbumPhoto] | None, cards: str) -> list[AlbumPhoto]:
    edits = TypeAdapter(dict[str, Card]).validate_json(cards or "{}")
    return [photo._replace(**edits.get(photo.id, Card()).model_dump(exclude_unset=True)) for photo in photos or []]


def required(photos: list[AlbumPhoto]) -> list[AlbumPhoto]:
    if not photos:
        raise FacecoreError(NO_PHOTOS)
    return photos


def ages_box(chosen: list[int], most: int) -> gr.Dropdown:
    label = f"Target ages, up to {most}"
    return gr.Dropdown(AGES, value=chosen, multiselect=True, max_choices=most, label=label, min_width=220)


def chosen_ages(ages: Sequence[int] | None, most: int) -> list[int]:
    """Gradio keeps to `max_choices` in the browser only."""
    return [age for age in AGES if age in (ages or [])][:most]


def by_photo(progress: gr.Progress, doing: str) -> Progress:
    return partial(progress.tqdm, desc=doing, unit="photos")


def folder() -> Path:
    return results_folder() / "evaluation"


class AlbumPanel:
    """`corrected` makes the batch from the values of `photos` and `edits`."""

    def __init__(self, restored: Any) -> None:
        self.photos = gr.State()
        with gr.Column(elem_id="evaluation-album", elem_classes="panel-card"):
            with gr.Row(elem_classes="actions"):
                chooser = file_choosers(html.CHOOSER, "evaluation-chooser", MOST_PHOTOS)
                examples = gr.Button("Use the examples", size="md", scale=0, min_width=175)
            cards = Cards("evaluation-cards")
            said = gr.HTML(note(ADVICE), elem_id="evaluation-added")
        self.edits = cards.edits
        # One at a time, and none dropped: each builds on the batch that the last one left.
        turns = {**PAGE_EVENT, "trigger_mode": "multiple", "concurrency_id": "album", "concurrency_limit": 1}
        event = {**turns, "inputs": self.photos, "outputs": [self.photos, cards.form, said]}
        chooser.upload(_on_upload, show_progress_on=said, **event)
        examples.click(_on_examples, show_progress_on=said, **event)
        cards.form.click(_on_remove, show_progress="hidden", **event)
        restored(lambda photos: html.cards(photos or []), self.photos, cards.form, show_progress="hidden", **PAGE_EVENT)


def _on_upload(photos: list[AlbumPhoto] | None, sent: gr.EventData, progress: gr.Progress = PROGRESS) -> Shown:
    files = [(str(file["name"]), partial(uploaded_path, file, MOST_PHOTOS)) for file in sent.files]
    with deleting(sent.files):
        return _adding(photos or [], files, progress)


def _on_examples(photos: list[AlbumPhoto] | None, progress: gr.Progress = PROGRESS) -> Shown:
    held = {GROUP_EXAMPLE, *(photo.name for photo in photos or [] if photo.exists)}
    named = {path.stem.partition("-")[2]: path for path in sorted(EXAMPLES.glob("*.jpg"))}
    files = [(name, path.absolute) for name, path in named.items() if name not in held]
    return _adding(photos or [], files, progress)


def _on_remove(photos: list[AlbumPhoto] | None, card: gr.EventData) -> Shown:
    for photo in photos or []:
        if photo.id == card.value:
            photo.delete()
    kept = [photo for photo in photos or [] if photo.exists]
    return kept, html.cards(kept), note(ADVICE)


def _adding(photos: list[AlbumPhoto], files: Sequence[tuple[str, Callable[[], Path]]], progress: gr.Progress) -> Shown:
    kept, problems = [photo for photo in photos if photo.exists], Problems()
    for name, find in by_photo(progress, "Finding faces")(files) if files else []:
        with carrying_on(name, problems):
            if len(kept) >= MOST_PHOTOS:
                raise FacecoreError(FULL)
            kept.append(take_in(name, find(), folder()))
    return kept, html.cards(kept), report(ADVICE, problems)
