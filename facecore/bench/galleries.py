"""Each recogniser's gallery through the library, from 10 to 10,000 people."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from facecore.bench import bounds
from facecore.bench.inputs import Inputs, Shot
from facecore.bench.measure import RUNS, NotTimed, Stopwatch, in_fresh_process
from facecore.evaluation.results import Figure
from facecore.face.face import Face
from facecore.face.finder import require_faces
from facecore.recognition.download import sface_at_hand
from facecore.recognition.gallery import Gallery
from facecore.recognition.options import METHOD_NAMES, METHODS, OFFLINE_METHOD

PEOPLE = (10, 1000, 10_000)
OPENED_PEOPLE = 500  # the most that the page holds
PORTRAIT = Shot.square(640)


def galleries(inputs: Inputs) -> Iterator[Figure | NotTimed]:
    for method in METHODS:
        if method == "sface" and not sface_at_hand():
            yield NotTimed("SFace is not on this computer. Set FACECORE_SFACE, or let `facecore serve` download it.")
            continue
        enrolled, probes = (inputs.photos(PORTRAIT, inputs.few) for _ in range(2))
        case = f"{method}, {PEOPLE[-1]:,} people"
        yield from in_fresh_process(case, _one_method, method, enrolled, probes, inputs.new_folder())


def crowd(faces: list[Face], people: int, method: str | None = None) -> Gallery:
    """Return a gallery of a few faces under many names. Search is exhaustive, so it costs what strangers would."""
    gallery, few = Gallery(method, download=False), Gallery(method, download=False)
    for index, face in enumerate(faces[:people]):
        few.enrol(f"Person {index}", face)
    photos = cycle(few.people.values())
    gallery.restore({f"Person {number}": next(photos) for number in range(people)})
    return gallery


def _one_method(method: str, enrolled: list[Path], probes: list[Path], out: Path) -> list[Figure]:
    faces, figures, file = [require_faces(path)[0] for path in enrolled], [], out / "crowd.gallery"
    for people in PEOPLE:
        watch = Stopwatch(f"{people:,} people", x=people, x_unit="People", series=METHOD_NAMES[method])
        made = crowd(faces, people, method)
        with watch(f"Save, {method}"):
            made.save(file)
        with watch(f"Load, {method}"):  # from here on, each person has templates of their own in memory
            gallery = Gallery.load(file, most_people=people + 1)
        for probe in watch.rounds(require_faces(path)[0] for path in probes):
            with watch(f"Identify, {method}", chart="Time to identify against people"):
                gallery.identify(probe)
            with watch(f"Enrol, {method}"):
                gallery.enrol("Newcomer", probe)
            gallery.remove("Newcomer")
        figures += watch.figures()
    most = bounds.FIRST_SEARCH if method == OFFLINE_METHOD else None
    watch, made = Stopwatch(f"{OPENED_PEOPLE} people", series=method, most=most), crowd(faces, OPENED_PEOPLE, method)
    for templates in (True,) if made.views else (True, False):  # drawing every view again takes minutes
        made.save(file, templates=templates)
        for _ in range(RUNS):
            with watch(f"Open and first search, {method}, {'with' if templates else 'without'} stored templates"):
                Gallery.load(file).identify(faces[0])
    file.unlink()
    return figures + watch.figures()
