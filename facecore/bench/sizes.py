"""How the library's time and memory grow with the photo, from 256 px to 48 megapixels."""

from collections.abc import Iterator
from pathlib import Path

import facecore
from facecore.bench import bounds
from facecore.bench.inputs import LARGE_FACE, LARGEST, PHONE, SMALL_FACE, Inputs, Shot
from facecore.bench.library import FIRST_AGE, FIRST_YAW, OTHER_AGES
from facecore.bench.measure import Stopwatch, in_fresh_process
from facecore.evaluation.results import Figure
from facecore.face.finder import require_faces
from facecore.photo import load_photo, save_photo

TENFOLD_MEGAPIXELS = ((1.2, 12), (4.8, 48))
SHARES = (LARGE_FACE, SMALL_FACE)


def sizes(inputs: Inputs) -> Iterator[Figure]:
    ladder = sorted(megapixels for pair in TENFOLD_MEGAPIXELS for megapixels in pair)
    times = {}
    for shot in [Shot.square(256), *(Shot.camera(megapixels, share) for share in SHARES for megapixels in ladder)]:
        most = bounds.PEAK_MEMORY if shot.megapixels == LARGEST.megapixels else None
        paths = inputs.photos(shot, inputs.few)
        figures = in_fresh_process(shot.name, _one_size, paths, shot, inputs.new_folder(), most_megabytes=most)
        times[shot] = {figure.name.removesuffix(f", {shot.name}"): figure for figure in figures[:-1]}
        yield from figures
    for share in SHARES:
        for pair in TENFOLD_MEGAPIXELS:
            small, large = (Shot.camera(megapixels, share) for megapixels in pair)
            yield steepest(times[small], times[large], f"{pair[0]:g} to {large.name}")


def steepest(small: dict[str, Figure], large: dict[str, Figure], span: str) -> Figure:
    """Return the growth of the work that grows most."""
    growth = {work: large[work].value / small[work].value for work in small}
    work = max(growth, key=lambda work: growth[work])
    name = f"Ten times the pixels, {span}; steepest: {work.lower()}"
    return Figure(name, growth[work], large[work].count, most=bounds.TENFOLD_PIXELS, unit="×")


def _one_size(paths: list[Path], shot: Shot, out: Path) -> list[Figure]:
    chart = f"Time against pixels, {'small' if shot.face_share == SMALL_FACE else 'large'} face"
    watch = Stopwatch(shot.name, chart=chart, x=shot.megapixels, x_unit="Megapixels")
    most = bounds.FILE_TO_FILE if shot.megapixels == PHONE.megapixels else None
    for path in watch.rounds(paths):
        with watch("File to file", most=most):
            photo = load_photo(path)
            with watch("Find and age"):
                aged = facecore.reage(face := require_faces(photo)[0], FIRST_AGE)
            save_photo(aged, out / "aged.jpg")
        del aged  # the peak is that of one photo and one result
        with watch("Another age"):
            facecore.reage(face, OTHER_AGES[0])
        with watch("Turn a new face"):
            facecore.turn(face, FIRST_YAW)
        del photo, face
    return watch.figures()
