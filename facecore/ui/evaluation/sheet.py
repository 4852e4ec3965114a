"""The Evaluation tab's contact sheet."""

from typing import Any

import gradio as gr

from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto, stored
from facecore.evaluation.contact import contact_rows, joined
from facecore.server.result_files import download_file
from facecore.ui.evaluation import html
from facecore.ui.evaluation.album import AlbumPanel, ages_box, by_photo, chosen_ages, folder, required
from facecore.ui.widgets.markup import counted, note, problem, report
from facecore.ui.widgets.picker import PROGRESS

MOST_AGES = 6
YAWS = (-45, -30, 30, 45)
ADVICE = "Each photo gets a row: as it is, at each age by each method, and turned."


def add_sheet(album: AlbumPanel) -> None:
    with gr.Row():
        ages = ages_box([10, 50, 75], MOST_AGES)
        methods = gr.CheckboxGroup(
            [(t, method) for method, t in METHOD_TITLES.items()], value=["full"], label="Methods"
        )
        yaws = gr.CheckboxGroup([(f"{yaw:+}°", yaw) for yaw in YAWS], value=[-30, 30], label="Turns", min_width=385)
    with gr.Row(elem_classes="actions"):
        make = gr.Button("Make the sheet", variant="primary", size="md", scale=0, min_width=160)
        download = gr.DownloadButton("↓ Sheet", interactive=False, size="md", scale=0, min_width=110)
    sheet = gr.HTML(note(ADVICE), elem_id="evaluation-sheet")
    album.on(make.click, _on_make, [ages, methods, yaws], [sheet, download], show_progress_on=sheet)


def _on_make(
    photos: list[AlbumPhoto] | None,
    cards: str,
    ages: list[int] | None,
    methods: list[str],
    yaws: list[int],
    progress: gr.Progress = PROGRESS,
) -> tuple[str, Any]:
    try:
        rows, problems = contact_rows(
            required(photos, cards),
            chosen_ages(ages, MOST_AGES),
            [method for method in METHOD_TITLES if method in methods],
            [yaw for yaw in YAWS if yaw in yaws],
            by_photo(progress, "Drawing"),
        )
        shown = html.sheet([(photo.name, stored(row, folder())) for photo, row in rows])
        file = download_file(joined(rows), "contact-sheet.jpg") if rows else None
    except FacecoreError as error:
        return problem(str(error)), gr.update(value=None, interactive=False)
    said = report(f"{counted(len(rows), 'row', 'rows')}.", problems)
    return shown + said, gr.update(value=file, interactive=bool(file))
