"""The Evaluation tab's contact sheet."""

from typing import Any

import gradio as gr

from facecore.aging.outputs.compare import METHOD_TITLES
from facecore.errors import FacecoreError
from facecore.evaluation.album import AlbumPhoto, stored
from facecore.evaluation.contact import contact_rows, joined
from facecore.server.result_files import download_file
from facecore.ui.evaluation import html
from facecore.ui.evaluation.album import AlbumPanel, ages_box, by_photo, chosen_ages, corrected, folder, required
from facecore.ui.widgets.events import Values
from facecore.ui.widgets.markup import counted, listed, note, problem, report
from facecore.ui.widgets.on_request import make_on_request
from facecore.ui.widgets.picker import Updates

MOST_AGES = 6
YAWS = (-45, -30, 30, 45)
ADVICE = "Each photo gets a row: as it is, at each age by each method, and turned."


def add_sheet(album: AlbumPanel, restored: Any) -> None:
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
    unmade = {sheet: note(ADVICE), download: gr.update(value=None, interactive=False)}

    def request(values: Values) -> tuple[list[AlbumPhoto], list[int], list[str], list[int]]:
        return (
            corrected(values[album.photos], values[album.edits]),
            chosen_ages(values[ages], MOST_AGES),
            [method for method in METHOD_TITLES if method in values[methods]],
            [yaw for yaw in YAWS if yaw in values[yaws]],
        )

    def on_make(values: Values, progress: gr.Progress) -> Updates:
        photos, targets, by, turns = request(values)
        try:
            rows, problems, blanks = contact_rows(required(photos), targets, by, turns, by_photo(progress, "Drawing"))
            shown = html.sheet([(photo.name, stored(row, folder())) for photo, row in rows])
            file = download_file(joined(rows), "contact-sheet.jpg") if rows else None
        except FacecoreError as error:
            return unmade | {sheet: problem(str(error))}
        said = report(f"{counted(len(rows), 'row', 'rows')}.", problems) + listed("Turns left blank:", blanks)
        return {sheet: shown + said, download: gr.update(value=file, interactive=bool(file))}

    make_on_request(
        make,
        on_make,
        request,
        unmade=unmade,
        controls=[ages, methods, yaws, album.edits],
        inputs=[album.photos],
        changes=[album.photos.change, restored],
        progress_on=sheet,
    )
