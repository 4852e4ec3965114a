"""The upper half of the Gallery tab: enrol, see, rename and remove people; download and open the gallery."""

import uuid
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import gradio as gr

from facecore.bundle import ASSETS
from facecore.errors import FacecoreError, message_for
from facecore.face.finder import require_faces
from facecore.photo import MAX_BYTES, load_photo
from facecore.recognition.gallery import Gallery
from facecore.recognition.intake import Intake
from facecore.recognition.names import checked_name, name_from_path
from facecore.server.gallery_store import PAGE_LIMITS, GalleryStore
from facecore.server.limits import PAGE_EVENT
from facecore.server.result_files import download_path
from facecore.ui.gallery.html import CHOOSERS, people_strip
from facecore.ui.widgets import markup
from facecore.ui.widgets.batch_upload import UPLOAD_PREFIX, UPLOAD_SCRIPT, deleting, uploaded_path
from facecore.ui.widgets.picker import PROGRESS, Updates
from facecore.ui.widgets.unsaved import UnsavedWork

DEMO = ASSETS / "demo"
MOST_FILES = PAGE_LIMITS["most_photos"]
# A batch takes minutes, so galleries queue apart from the sliders of the other tabs. No batch may be dropped.
GALLERY_QUEUE: dict[str, Any] = {"concurrency_id": "gallery", "concurrency_limit": 2}
GALLERY_EVENT: dict[str, Any] = {**PAGE_EVENT, **GALLERY_QUEUE, "trigger_mode": "multiple"}
KEPT = "Download the gallery to keep it after this visit."


class PeoplePanel:
    """`changed` fires when the gallery has."""

    def __init__(self, galleries: GalleryStore) -> None:
        self._galleries = galleries
        self.changed = gr.State()
        with gr.Column(elem_id="gallery-people"):
            with gr.Row(elem_id="gallery-enrol"):
                self.demo = gr.Button("Load the demo", variant="primary", size="md", min_width=160, scale=0)
                self._name = gr.Textbox(
                    label="Name", placeholder="Name (or named by file or folder)", container=False, min_width=260
                )
                self._choosers = gr.HTML(
                    CHOOSERS,
                    js_on_load=UPLOAD_SCRIPT,
                    elem_id="gallery-choosers",
                    prefix=UPLOAD_PREFIX,
                    most_bytes=MAX_BYTES,
                    most_files=MOST_FILES,
                )
            self._strip = gr.HTML(people_strip({}), js_on_load=markup.ON_CARD_CLICK)
            with gr.Row(visible=False, elem_id="gallery-edit") as self._editor:
                self._new_name = gr.Textbox(label="New name", container=False, min_width=200)
                self._rename = gr.Button("Rename", size="md", min_width=100, scale=0)
                self._remove = gr.Button("Remove", size="md", min_width=100, scale=0)
            with gr.Row(visible=False, elem_id="gallery-keep") as self._keep:
                self._count = gr.HTML(elem_id="gallery-count", min_width=260)
                self._download = gr.Button("Download gallery", size="sm", min_width=140, scale=0)
                self._clear = gr.Button("Remove everyone", size="sm", min_width=140, scale=0)
            self._report = gr.HTML(elem_id="gallery-report", elem_classes="note-slot")
        self._chosen = gr.State("")
        self._unsaved = UnsavedWork("gallery")
        self._sure = gr.Checkbox(visible="hidden")
        self.file = gr.File(visible="hidden", interactive=False)
        self.outputs = [self._strip, self._editor, self._keep, self._count, self._report, self._name, self.changed]
        self.outputs += [self._unsaved.current, self._unsaved.written]
        self._wire()

    def _wire(self) -> None:
        quiet: dict[str, Any] = {**GALLERY_EVENT, "show_progress": "hidden"}
        event = {**quiet, "outputs": self.outputs}
        slow = {**event, "show_progress": "full", "show_progress_on": self._strip}
        self._choosers.upload(self._on_upload, self._name, **slow)
        self.demo_loaded = self.demo.click(self._on_demo, **slow)
        self._strip.click(self._on_card, None, [self._chosen, self._new_name, self._editor], **quiet)
        gr.on([self._rename.click, self._new_name.submit], self._on_rename, [self._chosen, self._new_name], **event)
        self._remove.click(self._on_remove, self._chosen, **event)
        self._clear.click(self._on_clear, self._sure, js="() => confirm('Remove everyone from the gallery?')", **event)
        saved = self._download.click(self._on_download, None, [self.file, *self.outputs], **quiet)
        self._unsaved.download(saved, self.file)

    def redraw_on(self, restored: Any) -> None:
        def on_restored(request: gr.Request) -> Updates:
            return self._changing(request, lambda _: None)

        restored(on_restored, None, self.outputs, **GALLERY_EVENT, show_progress="hidden")

    def showing(self, gallery: Gallery, report: str = "") -> Updates:
        people = gallery.people
        count = markup.counted(len(people), "person", "people")
        return {
            self._strip: people_strip(people),
            self._unsaved.current: _version(gallery),
            self._editor: gr.update(visible=False),
            self._keep: gr.update(visible=bool(people)),
            self._count: markup.note(f"{count}; click one to rename or remove. {KEPT}"),
            self._report: report,
        }

    def _changing(self, request: gr.Request, change: Callable[[Gallery], str | None]) -> Updates:
        try:
            report = change(self._galleries.of(request.session_hash).using())
        except FacecoreError as error:
            return {self._report: markup.problem(str(error))}
        return {**self.showing(self._galleries.of(request.session_hash), report or ""), self.changed: uuid.uuid4()}

    def _on_demo(self, request: gr.Request) -> Updates:
        def enrol(gallery: Gallery) -> str:
            self._galleries.check_room()
            for path in sorted(DEMO.glob("people/*.jpg")):
                gallery.enrol(name_from_path(PurePosixPath(path.name)), require_faces(path)[0])
            return ""

        return self._changing(request, enrol)

    def _on_upload(
        self, name: str, sent: gr.EventData, request: gr.Request, progress: gr.Progress = PROGRESS
    ) -> Updates:
        def enrol(gallery: Gallery) -> str:
            self._galleries.check_room()
            typed, skipped = checked_name(name) if name.strip() else None, []
            intake = Intake(gallery, names_are_typed=typed is not None)
            for file in progress.tqdm(sent.files, "Enrolling", unit="photos"):
                try:
                    person = typed or name_from_path(PurePosixPath(file["name"]), PurePosixPath(file.get("folder", "")))
                    intake.enrol(file["name"], person, uploaded_path(file, MOST_FILES))
                except (FacecoreError, MemoryError) as error:
                    skipped.append((file["name"], message_for(error)))
            summary = f"Added {markup.counted(intake.added.total(), 'photo', 'photos')}."
            return markup.report(summary, skipped) + "".join(map(markup.problem, intake.doubts))

        def open_file(gallery: Gallery) -> str:
            self._galleries.check_room()
            intake = Intake(gallery, names_are_typed=True)
            added = intake.merge("A photo in the file", read_gallery(uploaded_path(sent.files[0], MOST_FILES)))
            summary = f"Added {markup.counted(added, 'photo', 'photos')} from the file."
            return markup.note(summary) + "".join(map(markup.problem, intake.doubts))

        with deleting(sent.files):
            updates = self._changing(request, open_file if sent.is_gallery else enrol)
        # A name left in the box would put the next person's photos under it.
        return updates | ({self._name: ""} if self.changed in updates else {})

    def _on_card(self, card: gr.EventData) -> tuple[str, str, Any]:
        return card.value, card.value, gr.update(visible=True)

    def _on_rename(self, old: str, new: str, request: gr.Request) -> Updates:
        return self._changing(request, lambda gallery: gallery.rename(old, new))

    def _on_remove(self, name: str, request: gr.Request) -> Updates:
        return self._changing(request, lambda gallery: gallery.remove(name))

    def _on_clear(self, sure: bool, request: gr.Request) -> Updates:
        return self._changing(request, lambda _: self._galleries.forget(request.session_hash)) if sure else gr.skip()

    def _on_download(self, request: gr.Request) -> Updates:
        gallery, path = self._galleries.of(request.session_hash), download_path("people.gallery")
        if not len(gallery):
            return {self.file: None, **self.showing(gallery, markup.problem("The gallery is empty."))}
        version = _version(gallery)
        try:
            gallery.save(path, templates=False)  # so that the fullest gallery is within the limit on uploads
        except FacecoreError as error:
            return {self.file: None, self._report: markup.problem(str(error))}
        return {self.file: str(path), **self.showing(gallery), self._unsaved.written: version}


def _version(gallery: Gallery) -> str:
    return str(hash(tuple((name, *entries) for name, entries in gallery.people.items()))) if len(gallery) else ""


def read_gallery(path: Path) -> Gallery:
    """Open a visitor's file, within the page's limits, and see that every crop can be shown."""
    gallery = Gallery.load(path, None, None, None, **PAGE_LIMITS)
    for entries in gallery.people.values():
        for entry in entries:
            load_photo(entry.jpeg)
    return gallery
