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
from facecore.photo import MAX_BYTES
from facecore.server.folders import EXAMPLES, results_folder
from facecore.server.limits import KEEP_SECONDS, PAGE_EVENT
from facecore.ui.evaluation import html
from facecore.ui.widgets.batch_upload import UPLOAD_PREFIX, UPLOAD_SCRIPT, deleting, uploaded_path
from facecore.ui.widgets.markup import ON_CARD_CLICK, note, report
from facecore.ui.widgets.picker import PROGRESS

MOST_PHOTOS = 12
GROUP_EXAMPLE = "two-people"  # its faces are among the other examples
AGES = [SLIDER_AGE_RANGE[0], *range(5, SLIDER_AGE_RANGE[1] + 1, 5)]
ADVICE = f"Up to {MOST_PHOTOS} photos; the largest face in each is used. Ages and sexes are estimates: correct them."
NO_PHOTOS = "Add photos first, or use the examples."
FULL = f"A batch holds at most {MOST_PHOTOS} photos."
# Each event takes the cards as they stand in the page, so that no correction can arrive after the job it was for.
WITH_CARDS = """(photos, _cards, ...rest) => [photos, JSON.stringify(Object.fromEntries(
  [...document.querySelectorAll("[data-photo]")].map(({ dataset, elements: { age, sex, later } }) =>
    [dataset.photo, { age: age.valueAsNumber, sex: sex.value, later: later.value }]))), ...rest]"""

Shown = tuple[list[AlbumPhoto], str, str]


class Card(BaseModel):
    age: FiniteFloat | None
    sex: Literal["female", "male"]
    later: str


def corrected(photos: list[AlbumPhoto] | None, cards: str) -> list[AlbumPhoto]:
    edits = TypeAdapter(dict[str, Card]).validate_json(cards)
    return [photo._replace(**dict(edits.get(photo.id, ()))) for photo in photos or []]


def required(photos: list[AlbumPhoto] | None, cards: str) -> list[AlbumPhoto]:
    if not photos:
        raise FacecoreError(NO_PHOTOS)
    return corrected(photos, cards)


def ages_box(chosen: list[int], most: int) -> gr.Dropdown:
    label = f"Target ages, up to {most}"
    return gr.Dropdown(AGES, value=chosen, multiselect=True, max_choices=most, label=label, min_width=220)


def chosen_ages(ages: Sequence[int] | None, most: int) -> list[int]:
    """Gradio keeps to `max_choices` in the browser only."""
    return sorted(set(ages or []))[:most]


def by_photo(progress: gr.Progress, doing: str) -> Progress:
    return partial(progress.tqdm, desc=doing, unit="photos")


def folder() -> Path:
    return results_folder() / "evaluation"


class AlbumPanel:
    def __init__(self) -> None:
        self._photos, self._edits = gr.State(time_to_live=KEEP_SECONDS), gr.Textbox("{}", visible="hidden")
        with gr.Column(elem_id="evaluation-album", elem_classes="panel-card"):
            with gr.Row(elem_classes="actions"):
                chooser = gr.HTML(
                    html.CHOOSER,
                    js_on_load=UPLOAD_SCRIPT,
                    elem_id="evaluation-chooser",
                    prefix=UPLOAD_PREFIX,
                    most_bytes=MAX_BYTES,
                    most_files=MOST_PHOTOS,
                )
                examples = gr.Button("Use the examples", size="md", scale=0, min_width=175)
            cards = gr.HTML(js_on_load=ON_CARD_CLICK, elem_id="evaluation-cards")
            said = gr.HTML(note(ADVICE), elem_id="evaluation-added")
        outputs = [self._photos, cards, said]
        # One at a time, and none dropped: each builds on the batch that the last one left.
        turns = {"trigger_mode": "multiple", "concurrency_id": "album", "concurrency_limit": 1}
        self.on(chooser.upload, _on_upload, [], outputs, show_progress_on=said, **turns)
        self.on(examples.click, _on_examples, [], outputs, show_progress_on=said, **turns)
        self.on(cards.click, _on_remove, [], outputs, show_progress="hidden", **turns)

    def on(self, event: Callable[..., Any], work: Callable[..., Any], inputs: list, outputs: list, **how: Any) -> None:
        """Wire an event whose work takes the photos and their cards, then its own inputs."""
        event(work, [self._photos, self._edits, *inputs], outputs, js=WITH_CARDS, **{**PAGE_EVENT, **how})


def _on_upload(
    photos: list[AlbumPhoto] | None, cards: str, sent: gr.EventData, progress: gr.Progress = PROGRESS
) -> Shown:
    files = [(str(file["name"]), partial(uploaded_path, file, MOST_PHOTOS)) for file in sent.files]
    with deleting(sent.files):
        return _adding(corrected(photos, cards), files, progress)


def _on_examples(photos: list[AlbumPhoto] | None, cards: str, progress: gr.Progress = PROGRESS) -> Shown:
    held = {GROUP_EXAMPLE, *(photo.name for photo in photos or [] if photo.exists)}
    named = {path.stem.partition("-")[2]: path for path in sorted(EXAMPLES.glob("*.jpg"))}
    files = [(name, path.absolute) for name, path in named.items() if name not in held]
    return _adding(corrected(photos, cards), files, progress)


def _on_remove(photos: list[AlbumPhoto] | None, cards: str, card: gr.EventData) -> Shown:
    for photo in photos or []:
        if photo.id == card.value:
            photo.delete()
    kept = [photo for photo in corrected(photos, cards) if photo.exists]
    return kept, html.cards(kept), note(ADVICE)


def _adding(photos: list[AlbumPhoto], files: Sequence[tuple[str, Callable[[], Path]]], progress: gr.Progress) -> Shown:
    kept, problems = [photo for photo in photos if photo.exists], Problems()
    for name, find in by_photo(progress, "Finding faces")(files) if files else []:
        with carrying_on(name, problems):
            if len(kept) >= MOST_PHOTOS:
                raise FacecoreError(FULL)
            kept.append(take_in(name, find(), folder()))
    return kept, html.cards(kept), report(ADVICE, problems)
