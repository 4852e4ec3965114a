"""The Gallery tab, and the /enrol and /identify endpoints that do the same work."""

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
from facecore.recognition.options import METHOD_NAMES, METHODS, STRICTNESSES, USUAL_STRICTNESS
from facecore.recognition.table import as_csv, rows_of
from facecore.server.gallery_store import GalleryStore
from facecore.server.photo_cache import EXPIRED, PhotoCache, Selection
from facecore.server.result_files import download_path
from facecore.ui.gallery.html import labelled_group, probe_strip, rankings
from facecore.ui.gallery.people import DEMO, GALLERY_EVENT, GALLERY_QUEUE, PeoplePanel, arrival_of, read_gallery
from facecore.ui.widgets.events import Values, at_once
from facecore.ui.widgets.markup import ON_CARD_CLICK, note, problem
from facecore.ui.widgets.picker import PROGRESS, FacePicker, Updates, refusals_shown

PURPOSE = "This is for photos of people who agreed to it, and a match is no evidence of anyone's identity."
WAITING = note("Enrol some people, then add a photo to look for.")
EMPTY = "The gallery is empty. Enrol someone first."
SCORES = note(
    'A face is named when its best score reaches the threshold, and is "possibly" someone when that score is near it '
    "or far ahead of the next. Scores are not probabilities."
)
# The numbers under the photo slot already choose a face.
ON_FACE_CLICK = """element.addEventListener("click", ({ target }) => {
  const face = target.closest("[data-face]")?.dataset.face;
  document.querySelectorAll("#gallery-face input")[face]?.click();
});"""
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
                with gr.Row(visible=False, elem_id="gallery-name-face") as self._naming:
                    self._face_name = gr.Textbox(
                        label="This face's name", placeholder="This face's name", container=False, min_width=140
                    )
                    self._enrol_face = gr.Button("Enrol this face", size="md", min_width=150, scale=0)
                self._examples = gr.HTML(probe_strip(self._probes), js_on_load=ON_CARD_CLICK)
                self._build_options()
            with gr.Column(scale=3, min_width=300, elem_classes="outcome"):
                self._result = gr.HTML(WAITING, js_on_load=ON_FACE_CLICK, elem_id="gallery-result")
                self._strictness = gr.Radio(
                    [(strictness.capitalize(), strictness) for strictness in STRICTNESSES],
                    value=USUAL_STRICTNESS,
                    label="Strictness",
                    elem_classes="one-line",
                )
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
        controls: list[Any] = [self._method, self._views, self._aged, self._strictness, self._compare]
        settings = {picker.selection, *controls}
        event = {**GALLERY_EVENT, "trigger_mode": "always_last", "show_progress": "hidden"}
        working = {**event, "show_progress": "minimal", "show_progress_on": self._result}
        picker.leaving(**at_once(self._blank()))
        self._examples.click(self._on_example, None, picker.arrival, **event)
        people.demo_loaded.success(self._on_demo, picker.selection, picker.arrival, **event)
        people.group_photo.change(
            lambda *both: both, [people.group_photo, people.name], [picker.arrival, self._face_name], **event
        )
        gr.on(
            [self._enrol_face.click, self._face_name.submit],
            self._on_enrol_face,
            [picker.selection, self._face_name],
            [self._face_name, *people.outputs],
            **GALLERY_EVENT,
            show_progress="hidden",
        )
        # One event draws every result, so that a slow answer can never land on top of a newer one.
        triggers = [picker.selection.change, people.changed.change, *(control.input for control in controls)]
        gr.on(triggers, self._on_settings, settings, [self._result, self._csv, self._status, self._naming], **working)
        saved = self._csv.click(self._on_csv, settings, people.file, **working)
        saved.success(None, people.file, js="(file) => facecore.download(file)")

    def _blank(self, message: str = WAITING) -> Updates:
        return {self._result: message, self._csv: gr.update(interactive=False)}

    def _on_demo(self, selection: Selection | None) -> Any:
        return gr.skip() if selection else arrival_of(self._probes[0], self._probes[0].name)

    def _on_example(self, card: gr.EventData) -> str:
        return arrival_of(probe := self._probes[int(card.value)], probe.name)

    def _on_enrol_face(self, selection: Selection | None, name: str, request: gr.Request) -> Updates:
        with refusals_shown():
            if selection is None or (face := self._photo_cache.of(selection).face) is None:
                raise FacecoreError("Add a photo, and click the face to enrol.")
            checked_name(name)
        updates = self._people.enrolling(name, face, request)
        return updates | ({self._face_name: "", self._people.name: ""} if self._people.changed in updates else {})

    def _chosen_gallery(self, values: Values, request: gr.Request) -> Gallery:
        gallery = self.galleries.of(request.session_hash)
        return _using(gallery, values[self._method], VIEW_CHOICES[values[self._views]], values[self._aged])

    def _on_settings(self, values: Values, request: gr.Request, progress: gr.Progress = PROGRESS) -> Updates:
        selection, strictness = values[self.picker.selection], values[self._strictness]
        try:
            gallery = self._chosen_gallery(values, request)
            status = {self._status: note(status_line(gallery.method)), self._naming: gr.update(visible=bool(selection))}
            if not len(gallery):
                return {**status, **self._blank(note(EMPTY) if selection else WAITING)}
            if selection is None or not (decoded := self._photo_cache.of(selection)).faces:
                return {**status, **self._blank(note("Add a photo to look for."))}
            self._people.prepare(gallery, progress)
            results = gallery.identify_all(decoded.faces, TOP, strictness)
            title = f"Face {selection.chosen + 1} of {len(results)}" if len(results) > 1 else "Result"
            columns = {title: results[selection.chosen]}
            if values[self._compare]:
                columns = {}
                for heading, with_views in (("With views", True), ("Without views", False)):
                    self._people.prepare(
                        variant := gallery.using(gallery.method, with_views, values[self._aged]), progress
                    )
                    columns[heading] = variant.identify_all(decoded.faces, TOP, strictness)[selection.chosen]
            if not all([*results, *columns.values()]):  # everyone was removed meanwhile
                raise FacecoreError(EMPTY)
            group = (
                labelled_group(decoded, [matches[0] for matches in results], selection.chosen)
                if len(results) > 1
                else ""
            )
            shown = group + rankings(columns) + SCORES
        except FacecoreError as error:
            return self._blank(problem(str(error)))
        return {**status, self._result: shown, self._csv: gr.update(interactive=True)}

    def _on_csv(self, values: Values, request: gr.Request) -> str:
        selection, strictness = values[self.picker.selection], values[self._strictness]
        with refusals_shown():
            if selection is None:
                raise FacecoreError(EXPIRED)
            gallery = self._chosen_gallery(values, request)
            results = self._ready(gallery).identify_all(self._photo_cache.of(selection).faces, TOP, strictness)
            write_whole(path := download_path("matches.csv"), as_csv(rows_of(selection.upload.name, results)))
        return str(path)

    def _ready(self, gallery: Gallery) -> Gallery:
        if not len(gallery):
            raise FacecoreError(EMPTY)
        self._people.prepare(gallery)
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
                gr.Radio(list(STRICTNESSES), value=USUAL_STRICTNESS, label="How alike a face must be to be named"),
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
        strictness: str = USUAL_STRICTNESS,
    ) -> list[dict[str, Any]]:
        """Look for every face of a photo in this session's gallery."""
        with refusals_shown():
            if photo is None:
                raise FacecoreError("Give a photo.")
            people = read_gallery(Path(gallery)) if gallery else self.galleries.of(request.session_hash)
            ready = self._ready(_using(people, method, views, aged))
            rows = rows_of("", ready.identify_all(require_faces(photo), top, strictness))
            if method == BEST and ready.method != "sface":
                gr.Info(status_line(ready.method))
        return [{column: cell for column, cell in row.items() if column != "photo"} for row in rows]


def _using(gallery: Gallery, method: str, views: bool | None, aged: bool) -> Gallery:
    """A visitor never waits on the Hub."""
    if method == "sface" and not download.sface_at_hand():
        raise FacecoreError("SFace has not been downloaded to this server. Choose another recogniser.")
    return gallery.using(None if method == BEST else method, views, aged)
