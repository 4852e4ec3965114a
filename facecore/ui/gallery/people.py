"""The upper half of the Gallery tab: enrol, see and put right people; download and open the gallery."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from weakref import WeakKeyDictionary

import gradio as gr

from facecore.bundle import ASSETS
from facecore.errors import FacecoreError, message_for
from facecore.face.face import Face
from facecore.face.finder import require_faces
from facecore.files import write_whole
from facecore.photo import load_photo
from facecore.recognition.entry import Entry
from facecore.recognition.gallery import Gallery
from facecore.recognition.intake import GroupPhotoError, Intake
from facecore.recognition.names import checked_name, name_from_path
from facecore.recognition.storage import People
from facecore.server.gallery_store import PAGE_LIMITS, GalleryStore
from facecore.server.limits import PAGE_EVENT
from facecore.server.result_files import download_path
from facecore.ui.gallery.html import CHOOSERS, people_strip, person_photos, photo_id
from facecore.ui.widgets import markup
from facecore.ui.widgets.batch_upload import deleting, file_choosers, uploaded_path
from facecore.ui.widgets.picker import PROGRESS, Updates, sent_arrival
from facecore.ui.widgets.unsaved import UnsavedWork

DEMO = ASSETS / "demo"
MOST_FILES = PAGE_LIMITS["most_photos"]
# A batch takes minutes, so galleries queue apart from the sliders of the other tabs. No batch may be dropped.
GALLERY_QUEUE: dict[str, Any] = {"concurrency_id": "gallery", "concurrency_limit": 2}
GALLERY_EVENT: dict[str, Any] = {**PAGE_EVENT, **GALLERY_QUEUE, "trigger_mode": "multiple"}
KEPT = "Download the gallery to keep it after this visit."
PICK_A_FACE = "This photo shows several faces. It is open below: click the face that is meant, and enrol it."
PICK_BELOW = "To enrol one of them, add the photo alone and click the face."


class PeoplePanel:
    """`changed` fires when the gallery has, and `group_photo` when a photo needs a face chosen; it is an arrival."""

    def __init__(self, galleries: GalleryStore) -> None:
        self._galleries = galleries
        self._last_change: WeakKeyDictionary[Gallery, tuple[People, People]] = WeakKeyDictionary()  # before, after
        self.changed, self.group_photo = gr.State(), gr.State()
        with gr.Column(elem_id="gallery-people", elem_classes="takes-drops"):
            with gr.Row(elem_id="gallery-enrol"):
                self.demo = gr.Button("Load the demo", variant="primary", size="md", min_width=160, scale=0)
                self.name = gr.Textbox(
                    label="Name", placeholder="Name (or named by file or folder)", container=False, min_width=260
                )
                self._choosers = file_choosers(CHOOSERS, "gallery-choosers", MOST_FILES)
            self._strip = gr.HTML(people_strip({}), js_on_load=markup.ON_CARD_CLICK)
            with gr.Column(visible=False, elem_id="gallery-person") as self._editor:
                self._photos = gr.HTML(js_on_load=markup.ON_CARD_CLICK)
                with gr.Row(elem_id="gallery-edit"):
                    self._new_name = gr.Textbox(label="New name", container=False, min_width=160)
                    self._rename = gr.Button("Rename", size="md", min_width=100, scale=0)
                    self._into = gr.Dropdown(
                        label="The same person as", container=False, min_width=160, allow_custom_value=True
                    )
                    self._merge = gr.Button("Merge", size="md", min_width=100, scale=0)
                    self._remove = gr.Button("Remove", size="md", min_width=140, scale=0, elem_id="gallery-remove")
            with gr.Row(visible=False, elem_id="gallery-keep") as self._keep:
                self._count = gr.HTML(elem_id="gallery-count", min_width=260)
                self._undo = gr.Button("Undo", size="sm", min_width=80, scale=0, interactive=False)
                self._download = gr.Button("Download gallery", size="sm", min_width=140, scale=0)
                self._clear = gr.Button("Remove everyone", size="sm", min_width=140, scale=0)
            self._report = gr.HTML(elem_id="gallery-report", elem_classes="note-slot")
        self._chosen = gr.State("")
        self._unsaved = UnsavedWork("gallery")
        self._sure = gr.Checkbox(visible="hidden")
        self.file = gr.File(visible="hidden", interactive=False)
        self.outputs = [self._strip, self._editor, self._keep, self._count, self._report, self.name, self.changed]
        self._edited = [self._editor, self._chosen, self._photos, self._new_name, self._into, self._merge, self._remove]
        self.outputs += [*self._edited[1:], self._undo, self.group_photo]
        self.outputs += [self._unsaved.current, self._unsaved.written]
        self._wire()

    def _wire(self) -> None:
        quiet: dict[str, Any] = {**GALLERY_EVENT, "show_progress": "hidden"}
        event = {**quiet, "outputs": self.outputs}
        slow = {**event, "show_progress": "full", "show_progress_on": self._strip}
        self._choosers.upload(self._on_upload, self.name, **slow)
        self.demo_loaded = self.demo.click(self._on_demo, **slow)
        self._strip.click(self._on_card, None, self._edited, **quiet)
        self._photos.click(self._on_photo, self._chosen, **event)
        self._merge.click(self._on_merge, [self._chosen, self._into], **event)
        self._undo.click(self._on_undo, **event)
        gr.on([self._rename.click, self._new_name.submit], self._on_rename, [self._chosen, self._new_name], **event)
        self._remove.click(self._on_remove, self._chosen, **event)
        self._clear.click(self._on_clear, self._sure, js="() => confirm('Remove everyone from the gallery?')", **event)
        saved = self._download.click(self._on_download, None, [self.file, *self.outputs], **quiet)
        self._unsaved.download(saved, self.file)

    def redraw_on(self, restored: Any) -> None:
        def on_restored(request: gr.Request) -> Updates:
            return self._changing(request, lambda _: None)

        restored(on_restored, None, self.outputs, **GALLERY_EVENT, show_progress="hidden")

    def showing(self, gallery: Gallery, report: str = "", chosen: str = "") -> Updates:
        people, can_undo = gallery.people, self._before(gallery) is not None
        count = markup.counted(len(people), "person", "people")
        return {
            self._strip: people_strip(people),
            **self._editing(people, chosen),
            self._keep: gr.update(visible=bool(people) or can_undo),
            self._undo: gr.update(interactive=can_undo),
            self._count: markup.note(f"{count}; click one to see their photos, rename, merge or remove. {KEPT}"),
            self._unsaved.current: _version(gallery),
            self._report: report,
        }

    def _editing(self, people: People, name: str) -> Updates:
        if name not in people:
            return {self._editor: gr.update(visible=False), self._chosen: "", self._photos: ""}
        others = [("The same person as…", ""), *((other, other) for other in people if other != name)]
        return {
            self._editor: gr.update(visible=True),
            self._chosen: name,
            self._photos: person_photos(name, people[name]),
            self._new_name: name,
            self._into: gr.update(choices=others, value="", interactive=len(people) > 1),
            self._merge: gr.update(interactive=len(people) > 1),
            self._remove: f"Remove {name}",
        }

    def _before(self, gallery: Gallery) -> People | None:
        """Return the people before the last change, unless undoing it would also undo a batch that ran meanwhile."""
        before, after = self._last_change.get(gallery, (None, None))
        return before if after == gallery.people else None

    def _changing(self, request: gr.Request, change: Callable[[Gallery], str | None], chosen: str = "") -> Updates:
        try:
            before = (gallery := self._galleries.of(request.session_hash)).people
            report = change(gallery.using())
        except FacecoreError as error:
            return {self._report: markup.problem(str(error))}
        if gallery.people != before:
            self._last_change[gallery] = before, gallery.people
        shown = self.showing(self._galleries.of(request.session_hash), report or "", chosen)
        return {**shown, self.changed: uuid.uuid4()}

    def prepare(self, gallery: Gallery, progress: gr.Progress | None = None) -> None:
        def with_room(entries: Sequence[Entry]) -> Iterable[Entry]:
            self._galleries.check_room()
            return entries if progress is None else progress.tqdm(entries, "Preparing the gallery", unit="photos")

        gallery.prepare(with_room)

    def enrolling(self, name: str, face: Face, request: gr.Request) -> Updates:
        """Enrol a face that the visitor pointed out."""

        def enrol(gallery: Gallery) -> str:
            self._galleries.check_room()
            (intake := Intake(gallery, names_are_typed=True)).enrol_face("This face", name, face)
            return markup.note(f"Added 1 photo of {checked_name(name)}.") + _doubts(intake)

        return self._changing(request, enrol)

    def _on_demo(self, request: gr.Request) -> Updates:
        def enrol(gallery: Gallery) -> None:
            self._galleries.check_room()
            demo = Gallery(gallery.method)
            for path in sorted(DEMO.glob("people/*.jpg")):
                demo.enrol(name_from_path(PurePosixPath(path.name)), require_faces(path)[0])
            gallery.merge(demo)

        return self._changing(request, enrol)

    def _on_upload(
        self, name: str, sent: gr.EventData, request: gr.Request, progress: gr.Progress = PROGRESS
    ) -> Updates:
        further: Updates = {}

        def enrol(gallery: Gallery) -> str:
            self._galleries.check_room()
            typed, skipped = checked_name(name) if name.strip() else None, []
            intake = Intake(gallery, names_are_typed=typed is not None)
            for file in progress.tqdm(sent.files, "Enrolling", unit="photos"):
                try:
                    person = typed or name_from_path(PurePosixPath(file["name"]), PurePosixPath(file.get("folder", "")))
                    intake.enrol(file["name"], person, path := uploaded_path(file, MOST_FILES))
                except GroupPhotoError as error:
                    if len(sent.files) == 1:
                        further[self.group_photo] = arrival_of(path, "photo")
                        return markup.note(PICK_A_FACE)
                    skipped.append((file["name"], f"{error} {PICK_BELOW}"))
                except (FacecoreError, MemoryError) as error:
                    skipped.append((file["name"], message_for(error)))
            if not skipped:  # a name left in the box would put the next person's photos under it
                further[self.name] = ""
            summary = f"Added {markup.counted(intake.added.total(), 'photo', 'photos')}."
            return markup.report(summary, skipped) + _doubts(intake)

        def open_file(gallery: Gallery) -> str:
            self._galleries.check_room()
            intake, offered = Intake(gallery, names_are_typed=True), read_gallery(uploaded_path(sent.files[0], 1))
            self.prepare(offered.using(), progress)
            added = intake.merge("A photo in the file", offered)
            held = sum(map(len, offered.people.values())) - added
            summary = f"Added {markup.counted(added, 'photo', 'photos')} from the file."
            return markup.note(summary + f" The gallery already had the other {held}." * (held > 0)) + _doubts(intake)

        with deleting(sent.files):
            return self._changing(request, open_file if sent.is_gallery else enrol) | further

    def _on_card(self, card: gr.EventData, request: gr.Request) -> Updates:
        return self._editing(self._galleries.of(request.session_hash).people, card.value)

    def _on_rename(self, old: str, new: str, request: gr.Request) -> Updates:
        return self._changing(request, lambda gallery: gallery.rename(old, new))

    def _on_merge(self, name: str, into: str | None, request: gr.Request) -> Updates:
        def merge(gallery: Gallery) -> str:
            if not into:
                raise FacecoreError(f"First choose who is the same person as {name}.")
            gallery.merge_people(name, into)
            return markup.note(f"Moved the photos of {name} to {into}.")

        return self._changing(request, merge, into or "")

    def _on_remove(self, name: str, request: gr.Request) -> Updates:
        def remove(gallery: Gallery) -> str:
            gallery.remove(name)
            return markup.note(f"Removed {name}.")

        return self._changing(request, remove)

    def _on_photo(self, name: str, card: gr.EventData, request: gr.Request) -> Updates:
        def remove(gallery: Gallery) -> str:
            if card.value not in (photos := [photo_id(entry) for entry in gallery.people.get(name, ())]):
                raise FacecoreError("That photo has already been removed.")
            gallery.remove(name, photos.index(card.value) + 1)
            return markup.note(f"Removed {'a' if len(photos) > 1 else 'the last'} photo of {name}.")

        return self._changing(request, remove, name)

    def _on_undo(self, request: gr.Request) -> Updates:
        if (before := self._before(gallery := self._galleries.of(request.session_hash))) is None:
            return self.showing(gallery, markup.problem("There is nothing to undo."))
        gallery.restore(before)
        del self._last_change[gallery]
        return {**self.showing(gallery, markup.note("Undone.")), self.changed: uuid.uuid4()}

    def _on_clear(self, sure: bool, request: gr.Request) -> Updates:
        return self._changing(request, lambda _: self._galleries.forget(request.session_hash)) if sure else gr.skip()

    def _on_download(self, request: gr.Request) -> Updates:
        gallery, path = self._galleries.of(request.session_hash), download_path("people.gallery")
        if not len(gallery):
            return {self.file: None, **self.showing(gallery, markup.problem("The gallery is empty."))}
        version = _version(gallery)
        try:
            gallery.using().save(path)  # with the default recogniser's templates, which are small, for a quick opening
        except FacecoreError as error:
            return {self.file: None, self._report: markup.problem(str(error))}
        return {self.file: str(path), **self.showing(gallery), self._unsaved.written: version}


def _version(gallery: Gallery) -> str:
    return str(hash(tuple((name, *entries) for name, entries in gallery.people.items()))) if len(gallery) else ""


def _doubts(intake: Intake) -> str:
    return "".join(map(markup.problem, intake.doubts))


def arrival_of(photo: Path, name: str) -> str:
    """The photo slot reads only from where uploads go."""
    write_whole(path := download_path(name), photo.read_bytes())
    return sent_arrival(str(path), (0, 0))


def read_gallery(path: Path) -> Gallery:
    """Open a visitor's file, within the page's limits, and see that every crop can be shown."""
    gallery = Gallery.load(path, None, None, None, **PAGE_LIMITS)
    for entries in gallery.people.values():
        for entry in entries:
            load_photo(entry.jpeg)
    return gallery
