"""The Evaluation tab's user studies. Which method made a picture stays on the server until the last answer."""

import contextlib
from collections.abc import Sequence
from typing import Any

import gradio as gr

from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto
from facecore.evaluation.user_studies import BEST, COLUMNS, REASONABLE, SIMILAR, UserStudy, new_study
from facecore.files import write_whole
from facecore.recognition.table import as_csv
from facecore.server.limits import PAGE_EVENT
from facecore.server.result_files import download_path
from facecore.ui.evaluation import html
from facecore.ui.evaluation.album import AlbumPanel, ages_box, by_photo, chosen_ages, corrected, folder, required
from facecore.ui.widgets.markup import listed, note, problem
from facecore.ui.widgets.picker import PROGRESS
from facecore.ui.widgets.scripted import script
from facecore.ui.widgets.unsaved import UnsavedWork

MOST_AGES = 3
TITLES = {REASONABLE: "How reasonable", BEST: "Which is best", SIMILAR: "How like a real later photo"}
ADVICE = (
    "The three studies of Tsai et al. The methods are unlabelled and shuffled, and are named when you finish. "
    "We publish no ratings, having none, and yours are not collected."
)
EXPIRED = "The study's pictures have been deleted from the server."

Shown = tuple[UserStudy | None, str, Any, str]


def add_studies(album: AlbumPanel, restored: Any) -> None:
    study, unsaved = gr.State(), UnsavedWork("answers")
    with gr.Row():
        kind = gr.Radio([(t, k) for k, t in TITLES.items()], value=REASONABLE, label="Study", scale=3, min_width=300)
        ages = ages_box([65], MOST_AGES)
        grey = gr.Checkbox(True, label="Grey, as in the paper", info="So that colour sways no answer.")
    with gr.Row(elem_classes="actions"):
        start = gr.Button("Start the study", variant="primary", size="md", scale=0, min_width=160)
        download = gr.Button("↓ CSV", interactive=False, size="md", scale=0, min_width=110)
    stage = gr.HTML(note(ADVICE), js_on_load=script("evaluation.js"), elem_id="evaluation-study")
    file = gr.File(visible="hidden", interactive=False)
    outputs, quiet = [study, stage, download, unsaved.current], {**PAGE_EVENT, "show_progress": "hidden"}
    inputs = [album.photos, album.edits, study, kind, ages, grey]
    start.click(_on_start, inputs, outputs, **PAGE_EVENT, show_progress_on=stage)
    stage.click(_on_answer, study, outputs, **quiet)
    restored(lambda study: _showing(study)[1:] if study else gr.skip(), study, outputs[1:], **quiet)
    unsaved.download(download.click(_on_download, study, [file, unsaved.written], **quiet), file)
    # For likeness, the target is the age in the later photo.
    kind.change(lambda kind: gr.update(interactive=kind != SIMILAR), kind, ages, **quiet)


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
        study, problems = new_study(kind, required(corrected(photos, cards)), targets, grey, folder(), steps)
    except FacecoreError as error:
        return _showing(last, problem(str(error)))
    return _showing(study.after(last) if study.trials else last, listed("Trials left out:", problems))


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
        return None, said, gr.update(interactive=False), ""
    if study.current and study.current.exists:
        said += html.trial(study, study.current)
    else:
        said += (problem(EXPIRED) if study.current else "") + html.summary(study)
        study = study.ended()
    return study, said, gr.update(interactive=bool(_finished(study))), _version(study.answered_so_far)


def _finished(study: UserStudy) -> Sequence[UserStudy]:
    """The rows of a study that is still running would name its methods."""
    return study.earlier if study.current else study.answered_so_far


def _version(studies: Sequence[UserStudy]) -> str:
    return " ".join(str(study.answers) for study in studies)


def _on_download(study: UserStudy | None) -> tuple[str | None, str]:
    if study is None:
        return None, ""
    rows = [{"run": run, **row} for run, each in enumerate(_finished(study), 1) for row in each.rows()]
    write_whole(path := download_path("studies.csv"), as_csv(rows, ("run", *COLUMNS)))
    return str(path), _version(_finished(study))
