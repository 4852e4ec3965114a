"""The Age tab's part for a video. The rest of the tab works on one of its frames, and this ages all of them alike."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import gradio as gr

from facecore import AgeStudy
from facecore.bundle import default_bundle
from facecore.errors import FacecoreError
from facecore.server.clips import aging_steps, visitors_clip
from facecore.server.limits import VIDEO_QUEUE
from facecore.server.result_files import download_path, file_url
from facecore.ui.age.panel import AgeSettings, Panel, SettingsReader
from facecore.ui.widgets.events import QUIET_EVENT, Values, at_once
from facecore.ui.widgets.markup import note, problem
from facecore.ui.widgets.picker import FacePicker, Updates
from facecore.video.aging import VideoAger

ADVICE = "This is one frame of your video. When it looks right, age them all."
EARLIER = "This video was made at age {:g}, before you changed the settings."
PLAYER = '<video controls playsinline aria-label="The aged video" src="{}"></video>'
WAITING = "Starting. If another video is being aged, yours is next in line."


@dataclass(frozen=True, eq=False)
class AgedVideo:
    upload: Path
    key: int  # of the settings
    target: float
    path: Path


def _bar(words: str, done: int | None = None, total: int = 1) -> str:
    value = "" if done is None else f' value="{done}" max="{total}"'
    return f'<progress aria-label="Frames aged"{value}></progress>{note(words)}'


class VideoPanel(Panel):
    """A finished video took too long to be taken down when a setting changes, so it stays until the upload goes."""

    def __init__(self, picker: FacePicker) -> None:
        super().__init__()
        self._picker = picker
        with gr.Column(elem_id="age-video"):  # shown by the style sheet, while it has anything to say
            self._player = gr.HTML(elem_id="age-video-player")
            self._note = gr.HTML(elem_id="age-video-note")
            self._progress = gr.HTML(elem_id="age-video-progress")
            with gr.Row(elem_classes="actions"):
                self._make = gr.Button("Age the whole video", variant="primary", elem_id="age-video-make", scale=2)
                self._cancel = gr.Button("Cancel", elem_id="age-video-cancel")
                self._download = gr.DownloadButton("Download the MP4", interactive=False)
        self._made = gr.State()
        self.inputs, self.triggers = [self._made], [self._made.change]

    def blank(self) -> Updates:
        return {self._player: "", self._note: "", self._download: gr.update(value=None, interactive=False)}

    def show(self, values: Values, settings: AgeSettings, study: AgeStudy) -> Updates:
        if not settings.selection.is_video:
            return self.blank()
        made: AgedVideo | None = values[self._made]
        if made is None or made.upload != settings.selection.upload or not made.path.exists():
            return self.blank() | {self._note: note(ADVICE)}
        is_current = (made.key, made.target) == (settings.key, settings.target)
        return {
            self._player: PLAYER.format(file_url(made.path)),
            self._note: note(f"Aged to {made.target:g}." if is_current else EARLIER.format(made.target)),
            self._download: gr.update(value=str(made.path), interactive=True),
        }

    def wire(self, reader: SettingsReader) -> None:
        def on_make(values: Values) -> Iterator[Updates]:
            try:
                yield from self._making(reader.required(values))
            except FacecoreError as error:
                yield {self._progress: problem(str(error))}

        cleared = at_once({self._progress: ""})
        self._make.click(**at_once({self._progress: _bar(WAITING)}))
        event = {**QUIET_EVENT, **VIDEO_QUEUE, "trigger_mode": "multiple"}
        making = self._make.click(on_make, reader.inputs, [self._progress, self._made], **event)
        making.failure(**cleared)
        gr.on([self._cancel.click, self._picker.leaving], cancels=making, **cleared)

    def _making(self, settings: AgeSettings) -> Iterator[Updates]:
        clip, path = (
            visitors_clip(settings.selection.upload),
            download_path(settings.file_name(f"age{settings.target:g}.mp4")),
        )
        ager = VideoAger.of(settings.face, settings.target, settings.options, default_bundle())
        with closing(aging_steps(clip, path, ager)) as steps:
            started, total = time.monotonic(), clip.frame_count
            for done in steps:
                left = (time.monotonic() - started) * (total - done) / done
                estimate = f" About {left:.0f} s to go." * (done > total / 20 + 20)
                yield {self._progress: _bar(f"Frame {done} of {total}.{estimate}", done, total)}
        yield {self._progress: "", self._made: AgedVideo(clip.path, settings.key, settings.target, path)}
