"""The Evaluation tab's user studies. Which method made a picture stays on the server until the last answer."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto
from facecore.evaluation.user_studies import BEST, COLUMNS, REASONABLE, SIMILAR, UserStudy, new_study
from facecore.files import write_whole
from facecore.recognition.table import as_csv
from facecore.server.limits import KEEP_SECONDS, PAGE_EVENT
from facecore.server.result_files import download_path
from facecore.ui.evaluation import html
from facecore.ui.evaluation.album import AlbumPanel, ages_box, by_photo, chosen_ages, folder, required
from facecore.ui.widgets.markup import note, problem, report
from facecore.ui.widgets.picker import PROGRESS

MOST_AGES = 3
TITLES = {REASONABLE: "How reasonable", BEST: "Which is best", SIMILAR: "How like a real later photo"}
SCRIPT = (Path(__file__).parents[1] / "static" / "evaluation.js").read_text(encoding="utf-8")
ADVICE = (
    "The three studies of Tsai et al. The methods are unlabelled and shuffled, and are named when you finish. "
    "We publish no ratings, having none, and yours are not collected."
)
EXPIRED = f"The study's pictures have been deleted, as all are after {KEEP_SECONDS // 60} minutes."

Shown = tuple[UserStudy | None, str, Any]


def add_studies(album: AlbumPanel) -> None:
    study = gr.State(time_to_live=KEEP_SECONDS)
    with gr.Row():
        kind = gr.Radio([(t, k) for k, t in TITLES.items()], value=REASONABLE, label="Study", scale=3, min_width=300)
        ages = ages_box([65], MOST_AGES)
        grey = gr.Checkbox(True, label="Grey, as in the paper", info="So that colour sways no answer.")
    with gr.Row(elem_classes="actions"):
        start = gr.Button("Start the study", variant="primary", size="md", scale=0, min_width=160)
        download = gr.DownloadButton("↓ CSV", interactive=False, size="md", scale=0, min_width=110)
    stage = gr.HTML(note(ADVICE), js_on_load=SCRIPT, elem_id="evaluation-study")
    outputs = [study, stage, download]
    album.on(start.click, _on_start, [study, kind, ages, grey], outputs, show_progress_on=stage)
    stage.click(_on_answer, study, outputs, **PAGE_EVENT, show_progress="hidden")
    # For likeness, the target is the age in the later photo.
    kind.input(lambda kind: gr.update(interactive=kind != SIMILAR), kind, ages, **PAGE_EVENT, show_progress="hidden")


def _on_start(
    photos: list[AlbumPhoto] | None,
    cards: str,
    last: UserStudy | None,
    kind: str,
    ages: list[int] | None,
    grey: bool,
    progress: gr.Progress = PROGRESS,
) -> Shown:
    try:
        targets, steps = chosen_ages(ages, MOST_AGES), by_photo(progress, "Preparing the trials")
        study, problems = new_study(kind, required(photos, cards), targets, grey, folder(), steps)
    except FacecoreError as error:
        return _showing(last, problem(str(error)))
    return _showing(study.after(last) if study.trials else last, report("", problems) if problems else "")


def _on_answer(study: UserStudy | None, sent: gr.EventData) -> Any:
    if study is None:
        return _showing(None, problem(EXPIRED))
    if study.current is None or sent.step != len(study.answers):  # a second click on a trial that is gone
        return gr.skip()
    if sent.value in ("back", "end"):
        return _showing(study.undone() if sent.value == "back" else study.ended())
    with contextlib.suppress(ValueError, FacecoreError):  # no button sends such an answer: the trial stays open
        study = study.answered(int(sent.value))
    return _showing(study)


def _showing(study: UserStudy | None, said: str = "") -> Shown:
    if study is None:
        return None, said, _download(())
    if study.current and study.current.exists:
        download = gr.skip() if study.answers else _download(study.earlier)  # the same file until this study ends
        return study, said + html.trial(study, study.current), download
    said += problem(EXPIRED) if study.current else ""
    return study.ended(), said + html.summary(study), _download(study.answered_so_far)


def _download(studies: Sequence[UserStudy]) -> Any:
    if not studies:
        return gr.update(value=None, interactive=False)
    rows = [{"run": run, **row} for run, study in enumerate(studies, 1) for row in study.rows()]
    write_whole(path := download_path("studies.csv"), as_csv(rows, ("run", *COLUMNS)))
    return gr.update(value=str(path), interactive=True)
