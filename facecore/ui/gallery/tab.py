"""The Gallery tab, and the /enrol and /identify endpoints that do the same work."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from facecore.choice import numbered_face
from facecore.errors import FacecoreError
from facecore.face.finder import require_faces
from facecore.files import write_whole
from facecore.recognition import download
from facecore.recognition.entry import Entry
from facecore.recognition.gallery import Gallery
from facecore.recognition.likeness import any_stranger
from facecore.recognition.methods import best_at_hand, status_line
from facecore.recognition.names import checked_name
from facecore.recognition.options import METHOD_NAMES, METHODS
from facecore.recognition.table import as_csv, rows_of
from facecore.server.gallery_store import GalleryStore
from facecore.server.photo_cache import EXPIRED, PhotoCache, Selection
from facecore.server.result_files import download_path
from facecore.ui.gallery.html import labelled_group, probe_strip, rankings
from facecore.ui.gallery.people import DEMO, GALLERY_EVENT, GALLERY_QUEUE, PeoplePanel, read_gallery
from facecore.ui.widgets.events import at_once
from facecore.ui.widgets.markup import ON_CARD_CLICK, note, problem
from facecore.ui.widgets.picker import PROGRESS, FacePicker, Updates, refusals_shown, sent_arrival

PURPOSE = "This is for photos of people who agreed to it, and a match is no evidence of anyone's identity."
WAITING = note("Enrol some people, then add a photo to look for.")
EMPTY = "The gallery is empty. Enrol someone first."
SCORES = note("A face is accepted when its best score reaches the threshold. Scores are not probabilities.")
BEST = "best"
VIEW_CHOICES = {"Where they help": None, "On": True, "Off": False}
TOP = 5


class GalleryTab:
    def __init__(self, photo_cache: PhotoCache, galleries: GalleryStore) -> None:
        self._photo_cache, self.galleries = photo_cache, galleries
        self._probes = sorted(DEMO.glob("probes/*.jpg"))
        gr.HTML(note(PURPOSE), elem_classes="note-slot")
        self._people = PeoplePanel(self.galleries)
        with gr.Row(elem_classes="workspace", elem_id="gallery-search"):
            with gr.Column(scale=2, min_width=300, elem_classes="source"):
                self.picker = FacePicker(
                    photo_cache, "gallery", label="The photo to look for", examples=False, estimates=False
                )
                self._examples = gr.HTML(probe_strip(self._probes), js_on_load=ON_CARD_CLICK)
                self._build_options()
            with gr.Column(scale=3, min_width=300, elem_classes="outcome"):
                self._result = gr.HTML(WAITING, elem_id="gallery-result")
                with gr.Row(elem_id="gallery-actions"):
                    self._compare = gr.Checkbox(label="Compare with and without views", container=False, min_width=260)
                    self._csv = gr.Button("Download results (CSV)", interactive=False, size="md", min_width=200)
                self._status = gr.HTML(elem_id="gallery-status", elem_classes="note-slot")
        # With no triggers, on page load. A function as the component's value would become a public endpoint.
        gr.on(None, lambda: note(status_line(best_at_hand())), [], self._status, queue=False, api_visibility="private")
        self._wire()
        self._add_endpoints()

    def redraw_on(self, restored: Any) -> None:
        self._people.redraw_on(restored)

    def _build_options(self) -> None:
        with gr.Accordion("Recogniser and views", open=False, elem_classes="options"):
            methods = [("The best at hand", BEST), *((METHOD_NAMES[method], method) for method in METHODS)]
            self._method = gr.Radio(methods, value=BEST, label="Recogniser", info="The last two are the paper's.")
            self._views = gr.Radio(
                list(VIEW_CHOICES),
                value=next(iter(VIEW_CHOICES)),
                label="Six synthetic views of each photo",
                info="They help the paper's recognisers with turned faces.",
            )
            self._aged = gr.Checkbox(label="Add aged versions of each photo", info="At 20, 40 and 60.")

    def _wire(self) -> None:
        picker, people = self.picker, self._people
        controls: list[Any] = [self._method, self._views, self._aged, self._compare]
        settings = [picker.selection, *controls]
        event = {**GALLERY_EVENT, "trigger_mode": "always_last", "show_progress": "hidden"}
        working = {**event, "show_progress": "minimal", "show_progress_on": self._result}
        picker.leaving(**at_once(self._blank()))
        self._examples.click(self._on_example, None, picker.arrival, **event)
        people.demo_loaded.success(self._on_demo, picker.selection, picker.arrival, **event)
        # One event draws every result, so that a slow answer can never land on top of a newer one.
        triggers = [picker.selection.change, people.changed.change, *(control.input for control in controls)]
        gr.on(triggers, self._on_settings, settings, [self._result, self._csv, self._status], **working)
        saved = self._csv.click(self._on_csv, settings, people.file, **working)
        saved.success(None, people.file, js="(file) => facecore.download(file)")

    def _blank(self, message: str = WAITING) -> Updates:
        return {self._result: message, self._csv: gr.update(interactive=False)}

    def _on_demo(self, selection: Selection | None) -> Any:
        return gr.skip() if selection else _arrival_of(self._probes[0])

    def _on_example(self, card: gr.EventData) -> str:
        return _arrival_of(self._probes[int(card.value)])

    def _on_settings(
        self,
        selection: Selection | None,
        method: str,
        views: str,
        aged: bool,
        compare: bool,
        request: gr.Request,
        progress: gr.Progress = PROGRESS,
    ) -> Updates:
        try:
            gallery = _using(self.galleries.of(request.session_hash), method, VIEW_CHOICES[views], aged)
            status = {self._status: note(status_line(gallery.method))}
            if not len(gallery):
                return {**status, **self._blank(note(EMPTY) if selection else WAITING)}
            if selection is None or not (decoded := self._photo_cache.of(selection)).faces:
                return {**status, **self._blank(note("Add a photo to look for."))}
            self._prepare(gallery, progress)
            results = [gallery.identify(face, TOP) for face in decoded.faces]
            title = f"Face {selection.chosen + 1} of {len(results)}" if len(results) > 1 else "Result"
            columns = {title: results[selection.chosen]}
            if compare:
                columns = {}
                for heading, with_views in (("With views", True), ("Without views", False)):
                    self._prepare(variant := gallery.using(gallery.method, with_views, aged), progress)
                    columns[heading] = variant.identify(decoded.faces[selection.chosen], TOP)
            if not all([*results, *columns.values()]):  # everyone was removed meanwhile
                raise FacecoreError(EMPTY)
            group = labelled_group(decoded, [matches[0] for matches in results]) if len(results) > 1 else ""
            shown = group + rankings(columns) + SCORES
        except FacecoreError as error:
            return self._blank(problem(str(error)))
        return {**status, self._result: shown, self._csv: gr.update(interactive=True)}

    def _on_csv(
        self, selection: Selection | None, method: str, views: str, aged: bool, _: bool, request: gr.Request
    ) -> str:
        with refusals_shown():
            if selection is None:
                raise FacecoreError(EXPIRED)
            gallery = _using(self.galleries.of(request.session_hash), method, VIEW_CHOICES[views], aged)
            results = [self._ready(gallery).identify(face, TOP) for face in self._photo_cache.of(selection).faces]
            write_whole(path := download_path("matches.csv"), as_csv(rows_of(selection.upload.name, results)))
        return str(path)

    def _prepare(self, gallery: Gallery, progress: gr.Progress | None = None) -> None:
        def with_room(entries: Sequence[Entry]) -> Iterable[Entry]:
            self.galleries.check_room()
            return entries if progress is None else progress.tqdm(entries, "Preparing the gallery", unit="photos")

        gallery.prepare(with_room)

    def _ready(self, gallery: Gallery) -> Gallery:
        if not len(gallery):
            raise FacecoreError(EMPTY)
        self._prepare(gallery)
        return gallery

    def _add_endpoints(self) -> None:
        """Hidden components give the endpoints their types, and Gradio's check that a file was really uploaded."""
        with gr.Column(visible=False):
            photo = gr.File(label="The photo", type="binary")
            enrol = [
                gr.Textbox(label="The person's name"),
                photo,
                gr.Number(1, label="Which face; 1 is the largest"),
            ]
            identify = [
                photo,
                gr.Number(TOP, label="How many people to list for each face"),
                gr.Radio([BEST, *METHODS], value=BEST, label="Recogniser"),
                gr.Radio([("On", True), ("Off", False)], label="Synthetic views; null is where they help"),
                gr.Checkbox(label="Aged versions"),
                gr.File(label="A gallery file to search, in place of this session's gallery"),
            ]
            gr.Button().click(self._enrol, enrol, gr.JSON(label="Photos by name"), api_name="enrol", **GALLERY_QUEUE)
            gr.Button().click(self._identify, identify, gr.JSON(label="Matches"), api_name="identify", **GALLERY_QUEUE)

    def _enrol(self, request: gr.Request, name: str, photo: bytes, face: int = 1) -> dict[str, int]:
        """Add a photo to this session's gallery."""
        with refusals_shown():
            if None in (name, photo, face):
                raise FacecoreError("Give a name and a photo. Nothing may be null.")
            self.galleries.check_room()
            gallery = self.galleries.of(request.session_hash).using()
            name, chosen = checked_name(name), numbered_face(photo, face)
            is_stranger = any_stranger([Entry.of(chosen)], gallery.people.get(name, ()))
            if gallery.enrol(name, chosen) and is_stranger:
                gr.Warning("This photo was added, but looks like someone other than the person of that name.")
        return {person: len(entries) for person, entries in gallery.people.items()}

    def _identify(
        self,
        request: gr.Request,
        photo: bytes,
        top: int = TOP,
        method: str = BEST,
        views: bool | None = None,
        aged: bool = False,
        gallery: str | None = None,
    ) -> list[dict[str, Any]]:
        """Look for every face of a photo in this session's gallery."""
        with refusals_shown():
            if photo is None:
                raise FacecoreError("Give a photo.")
            people = read_gallery(Path(gallery)) if gallery else self.galleries.of(request.session_hash)
            ready = self._ready(_using(people, method, views, aged))
            rows = rows_of("", [ready.identify(face, top) for face in require_faces(photo)])
        return [{column: cell for column, cell in row.items() if column != "photo"} for row in rows]


def _arrival_of(probe: Path) -> str:
    """The photo slot reads only from where uploads go."""
    write_whole(path := download_path(probe.name), probe.read_bytes())
    return sent_arrival(str(path), (0, 0))


def _using(gallery: Gallery, method: str, views: bool | None, aged: bool) -> Gallery:
    """A visitor never waits on the Hub."""
    if method == "sface" and not download.sface_at_hand():
        raise FacecoreError("SFace has not been downloaded to this server. Choose another recogniser.")
    return gallery.using(None if method == BEST else method, views, aged)
