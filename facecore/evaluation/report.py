"""`facecore evaluate`: run the protocols, print each figure beside its goal, and keep them in the results file."""

from collections.abc import Callable, Iterator
from pathlib import Path

from facecore.errors import FacecoreError
from facecore.evaluation import (
    aging,
    everyday,
    family,
    finder,
    hair,
    patterns,
    pose,
    recognition,
    showcase,
    table2,
    turning,
    video,
)
from facecore.evaluation.judges import Judges
from facecore.evaluation.protocol import Lab
from facecore.evaluation.results import Figure, read, record

PROTOCOLS: dict[str, list[Callable[[Lab], Iterator[Figure]]]] = {
    "finder": [finder.fgnet, finder.london, finder.helen, finder.scenes, finder.sex],
    "masks": [hair.celebamask, hair.figaro],
    "patterns": [patterns.patterns],
    "everyday": [everyday.everyday],
    "aging": [aging.london, aging.officials, aging.children, aging.groups],
    "sweep": [aging.sweep],
    "pose": [pose.landmarks, pose.fitter, pose.angles, pose.identity],
    "turning": [turning.everyday],
    "parents": [family.parents],
    "table2": [table2.table2, table2.more_photos],
    "recognition": [recognition.london, recognition.pointing, recognition.fgnet, recognition.file_size],
    "strangers": [recognition.strangers, recognition.strictness, recognition.groups, recognition.relatives],
    "video": [video.steadiness, video.following],
    "showcase": [showcase.showcase],
}


def evaluate(data: Path, models: Path, work: Path, only: list[str], sheets: Path | None, results: Path) -> None:
    if unknown := set(only) - set(PROTOCOLS):
        raise FacecoreError(f"There is no protocol {', '.join(sorted(unknown))}. They are {', '.join(PROTOCOLS)}.")
    if results.exists():
        read(results)  # a file that cannot be added to is refused now, not after the first protocol
    lab = Lab(data, work, Judges(models), sheets)
    for name in only or PROTOCOLS:
        print(f"== {name}", flush=True)
        figures = []
        for protocol in PROTOCOLS[name]:
            for figure in protocol(lab):
                figures.append(figure)
                if figure.name:
                    print(figure, flush=True)
        record(results, name, f"facecore evaluate DATA --models M --work W --only {name}", figures)
