"""The app's endpoints through gradio_client: upload, queue, work and download."""

from collections.abc import Iterator
from contextlib import closing

from gradio_client import Client, handle_file

from facecore.bench import bounds
from facecore.bench.galleries import crowd
from facecore.bench.inputs import LARGEST, PHONE, USUAL, Inputs, Shot
from facecore.bench.library import FIRST_AGE, FIRST_YAW, GROUP_SIZES
from facecore.bench.measure import PeakMemory, Stopwatch
from facecore.bench.processes import own_server
from facecore.evaluation.results import Figure

CHART = "Through the API"
FILE_PEOPLE = 500  # the most that the app takes


def api(inputs: Inputs) -> Iterator[Figure]:
    with (
        own_server() as server,
        closing(Client(server.url, verbose=False, analytics_enabled=False, download_files=inputs.folder)) as client,
    ):
        server.wait_until_quiet()
        idle = server.process.memory_info().rss / 1e6
        yield Figure("Memory of the app, idle before any photo", idle, 1, most=bounds.IDLE_MEMORY, unit="MB")
        with PeakMemory(server.process.pid) as peak:
            yield from _endpoints(client, inputs)
        yield peak.figure(f"the app, through photos of up to {LARGEST.name}", bounds.PEAK_MEMORY)
        server.wait_until_quiet()
        yield Figure("Memory of the app, idle after them", server.process.memory_info().rss / 1e6, 1, unit="MB")


def _endpoints(client: Client, inputs: Inputs) -> Iterator[Figure]:
    def timed(endpoint: str, shot: Shot, detail: str = "", **options: object) -> list[Figure]:
        watch = Stopwatch(shot.name + detail, chart=CHART)
        for path in watch.rounds(inputs.photos(shot, inputs.few)):
            with watch(endpoint):
                client.predict(photo=handle_file(path), api_name=endpoint, **options)
        return watch.figures()

    for shot in (Shot.square(256), USUAL, PHONE, LARGEST):
        yield from timed("/age", shot, age=FIRST_AGE)
    for shot in (USUAL, PHONE):
        yield from timed("/turn", shot, yaw=FIRST_YAW)
    yield from timed("/enrol", USUAL, name="Person 0")
    for shot in (USUAL, Shot.group(GROUP_SIZES[-1])):
        yield from timed("/identify", shot)
    crowd(inputs.faces, FILE_PEOPLE).save(file := inputs.new_folder() / "crowd.gallery")
    yield from timed("/identify", USUAL, f", with a file of {FILE_PEOPLE} people", gallery=handle_file(file))
