"""`facecore train`: every trained file, in the order that they need each other."""

import os
import shutil
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from facecore.bundle import MANIFEST, Bundle, default_bundle, open_bundle
from facecore.errors import FacecoreError
from facecore.geometry.mesh import Mesh
from facecore.recognition import download
from facecore.training import (
    aging,
    demo_gallery,
    examples,
    futures,
    grown,
    identities,
    labels,
    pose,
    recognition,
    samples,
    tables,
    textures,
)
from facecore.training.datasets import SOURCES
from facecore.training.parsing import hands, heads
from facecore.training.skin import bank, portraits

NETWORK_MINUTES = 60.0  # each; docs/training.md has the packaged ones'
FINDER_SETS = [*samples.FACE_SETS, "scenes"]
NETWORK_SETS = {
    "detector": FINDER_SETS,
    "landmarks": FINDER_SETS,
    "attributes": [*aging.POPULATION, "scenes"],
    "parser": [*heads.MANUAL_SETS, *heads.EVERYDAY_SETS, "scenes"],
    "renderer": portraits.SETS,
    "finisher": portraits.SETS,
    "recogniser": identities.SETS,
}
MODELS_BY_STEP = {
    "tables": [tables.YUNET],
    "labels": [tables.YUNET],
    "identities": [identities.TEACHER],
    "recognition": [download.FILE],
}


def train(
    data: Path,
    models: Path,
    work: Path,
    out: Path | None,
    steps: list[str],
    minutes: float | None,
    fine_tune: bool = False,
) -> None:
    """Run the named steps, or all. A step that is stopped resumes from what it left in the work folder."""
    if not all(map(find_spec, ("torch", "onnx", "transformers", "uv"))):
        raise FacecoreError('Training needs more packages. In a clone, run: pip install ".[train]"')
    bundle, in_use = open_bundle(out or work / "bundle"), default_bundle()

    def network(name: str) -> Callable[[], None]:
        return lambda: _build_network(name, work, bundle, NETWORK_MINUTES if minutes is None else minutes, fine_tune)

    builders: dict[str, Callable[[], None]] = {
        "tables": lambda: tables.make_tables(data, models, in_use),
        "labels": lambda: labels.run_teachers(data, models, work, list(SOURCES)),
        "mesh": lambda: bundle.write_model("mesh", samples.build_mesh(data, work), ["london", "faker"], half=False),
        "samples": lambda: samples.pack_samples(data, work, bundle.model("mesh", Mesh)),
        **{name: network(name) for name in ("detector", "landmarks", "attributes")},
        "heads": lambda: _label_heads(data, work, bundle),
        "parser": network("parser"),
        "textures": lambda: textures.unwrap_sets(data, work, bundle),
        "appearance": lambda: aging.build_appearance(work, bundle),
        "trends": lambda: aging.build_trends(work, bundle),
        "patterns": lambda: aging.build_patterns(work, bundle),
        "portraits": lambda: portraits.pack_portraits(data, work, bundle),
        "futures": lambda: futures.build_futures(data, work, bundle),
        "teeth": lambda: grown.build_teeth(work, bundle),
        "body": lambda: grown.build_body(data, bundle),
        "donors": lambda: bank.build_bank(work, bundle),
        "identities": lambda: identities.pack_identities(data, models, work, bundle),
        "recogniser": network("recogniser"),
        **{name: network(name) for name in ("renderer", "finisher")},
        "quantise": lambda: _quantise_networks(data, work, bundle),
        "pose": lambda: pose.build_pose(data, work, bundle),
        "recognition": lambda: recognition.build_recognition(data, models, bundle),
        "demo": lambda: demo_gallery.build_demo_gallery(data, bundle),
        "examples": lambda: examples.build_examples(data, work, bundle),
    }
    if unknown := set(steps) - set(builders):
        raise FacecoreError(f"There is no step {', '.join(sorted(unknown))}. The steps are {', '.join(builders)}.")
    chosen = [name for name in builders if name in steps or not steps]
    if missing := [file for name in chosen for file in MODELS_BY_STEP.get(name, []) if not (models / file).is_file()]:
        raise FacecoreError(f"{models} lacks {', '.join(missing)}. docs/training.md says where to get each.")
    bundle.folder.mkdir(parents=True, exist_ok=True)
    work.mkdir(parents=True, exist_ok=True)
    if fine_tune and not (bundle.folder / MANIFEST).exists():
        for file in reversed(in_use.checked_files()):  # the manifest last: a part copy is no bundle
            shutil.copyfile(file, bundle.folder / file.name)
    os.environ["FACECORE_BUNDLE"] = str(bundle.folder)  # later steps must find faces with the networks just trained
    for name in chosen:
        print(f"== {name}", flush=True)
        builders[name]()


def _label_heads(data: Path, work: Path, bundle: Bundle) -> None:
    from facecore.training.networks.labeller import complete_labels

    heads.pack_heads(data, work, bundle)
    hands.pack_hands(data, work)
    complete_labels(work)


def _build_network(name: str, work: Path, bundle: Bundle, minutes: float, fine_tune: bool) -> None:
    from facecore.training.networks.build import export_network, train_network

    train_network(name, work, bundle, minutes, fine_tune)
    bundle.write(f"{name}.onnx", export_network(name, work), NETWORK_SETS[name])


def _quantise_networks(data: Path, work: Path, bundle: Bundle) -> None:
    """Round the networks that have a checkpoint, starting from it, so that a second run does not round twice."""
    from facecore.training.networks import quantise
    from facecore.training.networks.build import export_network

    exact = {name: export_network(name, work) for name in NETWORK_SETS if (work / f"{name}.pt").exists()}
    if not exact:
        raise FacecoreError(f"{work} has no checkpoint to quantise. Train a network first.")
    for name, network in exact.items():
        bundle.write(f"{name}.onnx", network, NETWORK_SETS[name])
    asked = quantise.calibration_inputs(data, bundle)
    for name, network in exact.items():
        sets = list(dict.fromkeys([*NETWORK_SETS[name], *quantise.CALIBRATION_SETS]))
        bundle.write(f"{name}.onnx", quantise.quantised(name, network, asked[name]), sets, "quantise")
