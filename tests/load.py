"""The load test: `python -m tests.load`. It starts a server of its own on loopback, and aims at no other.

Each visitor has a photo, a name and settings of their own. They make one round alone, and every answer under load must
equal that round's, byte for byte.
"""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from statistics import median, quantiles
from typing import Annotated

import typer
from PIL import Image

from facecore.bench.bounds import PEAK_MEMORY
from facecore.bench.measure import PeakMemory
from facecore.bench.processes import own_server
from facecore.bundle import ASSETS
from facecore.ui.widgets.batch_upload import UPLOAD_PREFIX
from tests.ui.wire import Wire

SMALL_MEGAPIXELS = 1.44


def photo_of(visitor, megapixels):
    paths = [*sorted(ASSETS.glob("examples/[1-6]*.jpg")), *sorted(ASSETS.glob("demo/people/*.jpg"))]
    side = round(1000 * (SMALL_MEGAPIXELS if visitor % 4 else megapixels) ** 0.5)
    Image.open(paths[visitor]).resize((side, side)).save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def one_round(url, visitor, photo):
    """Open the page, use each tab and endpoint, and close it. Yield each answer."""
    page = Wire(url)

    def content(file):
        return page.fetch(file).raise_for_status().content

    with closing(page.http), page.http.stream("GET", f"gradio_api/heartbeat/{page.session}"):
        file = page.upload(photo)
        yield page.add_photo("age", file)
        for target in (50, 80):
            yield content(page.result("age", {"Target age": target + visitor})[1])
        yield page.add_photo("pose", file)
        for yaw in (-30, 20):
            yield content(page.result("pose", {"pose-yaw": yaw + visitor}))
        yield page.call("enrol", f"Visitor {visitor}", file)
        yield page.add_photo("gallery", file)
        yield page.result("gallery")
        batch = [{"name": "me.jpg", "size": len(photo), "upload": page.upload(photo, UPLOAD_PREFIX)["path"]}]
        page.fire(page.event("on_upload", "evaluation-cards"), files=batch)
        yield page.values[page.part("evaluation-added")]
        page.make("evaluation-sheet", {"Target ages, up to 6": [70], "Turns": []})
        yield content(page.values[page.part("↓ Sheet")])
        yield page.call("identify", file)
        yield content(page.call("age", file, 60 + visitor))
        yield content(page.call("turn", file, 10 + visitor))


def main(
    visitors: Annotated[int, typer.Option(min=1, max=12)] = 8,
    seconds: Annotated[int, typer.Option(min=1, max=900, help="Go on for at least this long.")] = 300,
    requests: Annotated[int, typer.Option(min=10, max=5000, help="And for at least this many answers.")] = 500,
    most_seconds: Annotated[int, typer.Option(min=1, max=1800, help="But start no request after this.")] = 900,
    megapixels: Annotated[int, typer.Option(min=1, max=64, help="Of every fourth visitor's photo.")] = 12,
):
    photos = [photo_of(visitor, megapixels) for visitor in range(visitors)]
    waits, megabytes, errors, mixed = [], [], [], []
    with own_server() as served, PeakMemory(served.process.pid) as peak:
        url, server = served.url, served.process
        Wire(url).http.close()
        served.wait_until_quiet()
        print(f"Memory when idle, after the first page: {server.memory_info().rss / 1e6:.0f} MB", flush=True)
        alone = [list(one_round(url, visitor, photo)) for visitor, photo in enumerate(photos)]
        assert len({repr(answers[-1]) for answers in alone}) == visitors
        print(f"Memory after one round each, alone: {server.memory_info().rss / 1e6:.0f} MB", flush=True)
        start, cpu_before = time.monotonic(), sum(server.cpu_times()[:2])

        def is_over():
            spent = time.monotonic() - start
            return spent > most_seconds or len(errors) > 20 or (spent > seconds and len(waits) >= requests)

        def visit(visitor):
            while not is_over():
                try:
                    asked = time.monotonic()
                    for step, answer in enumerate(one_round(url, visitor, photos[visitor])):
                        waits.append(time.monotonic() - asked)
                        megabytes.append(server.memory_info().rss / 1e6)
                        mixed.extend([(visitor, step)] * (answer != alone[visitor][step]))
                        if is_over():
                            return
                        asked = time.monotonic()
                except Exception as error:
                    errors.append(repr(error))

        with ThreadPoolExecutor(visitors) as pool:
            list(pool.map(visit, range(visitors)))
        spent, cpu = time.monotonic() - start, sum(server.cpu_times()[:2]) - cpu_before
        time.sleep(5)
        print(f"Memory once every tab has closed: {server.memory_info().rss / 1e6:.0f} MB")

    fifths = [megabytes[len(waits) * part // 5 : len(waits) * (part + 1) // 5] for part in range(5)]
    print(f"{visitors} visitors, {len(waits)} answers in {spent:.0f} s; the server used {cpu / spent:.2f} cores")
    print(f"Errors: {len(errors)} {errors[:3]}. Answers unlike those given alone: {len(mixed)} {mixed[:9]}")
    print(f"Wait: median {median(waits):.1f} s, 95th percentile {quantiles(waits, n=20)[-1]:.1f} s")
    print(f"Median memory in each fifth: {[round(median(part)) for part in fifths]} MB; peak {peak.megabytes:.0f} MB")
    raise typer.Exit(int(bool(errors or mixed) or len(waits) < requests or peak.megabytes > PEAK_MEMORY))


if __name__ == "__main__":
    typer.run(main)
