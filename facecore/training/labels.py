"""Run the teachers over the data sets, in resumable shards, and read what they said."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from facecore.errors import FacecoreError
from facecore.training.datasets import SOURCES, Record

SHARD_PHOTOS = 1000
TEACHER = ["-m", "uv", "run", "--no-project", "--isolated", "--python", "3.11", "--with", "mediapipe==0.10.21"]


@dataclass(frozen=True)
class Label:
    """One face as the teachers saw it, in photo pixels."""

    record: Record
    box_xywh: np.ndarray
    five: np.ndarray  # YuNet's eyes, nose tip and mouth corners
    score: float
    mesh: np.ndarray | None  # MediaPipe finds few profiles
    window_xyxy: np.ndarray  # the head with its surroundings
    alone: bool  # no other face in the window


def run_teachers(data: Path, models: Path, work: Path, names: list[str]) -> None:
    """Label every shard of the named sets that has no result yet."""
    (work / "labels").mkdir(parents=True, exist_ok=True)
    jobs = []
    for name in names:
        source = SOURCES[name]
        files = [record.file for record in source.read(data)]
        np.random.default_rng(0).shuffle(files)  # any one shard is then a fair sample
        for start in range(0, len(files), SHARD_PHOTOS):
            result = work / "labels" / f"{name}-{start:06}.npz"
            job = {
                "data": str(data),
                "files": files[start : start + SHARD_PHOTOS],
                "detect_px": source.detect_px,
                "most_faces": source.most_faces,
                "faceless": name == "scenes",
            }
            if not result.exists():
                jobs.append(delayed(_run_shard)(models, job, result))
    list(tqdm(Parallel(-1, prefer="threads", return_as="generator")(jobs), "labels", len(jobs), unit="shard"))


def teacher_meshes(folder: Path, files: list[str], models: Path) -> dict[str, np.ndarray]:
    """Return the teacher's mesh of each portrait in which it finds one. Its result is left in the folder."""
    job = {"data": str(folder), "files": files, "detect_px": 192, "most_faces": 1, "faceless": False}
    _run_shard(models, job, folder / "meshes.npz")
    column = dict(np.load(folder / "meshes.npz"))
    return {file: mesh for file, mesh in zip(column["photo"], column["mesh"], strict=True) if not np.isnan(mesh).any()}


def _run_shard(models: Path, job: dict[str, object], result: Path) -> None:
    job_file, partial = result.with_suffix(".json"), result.with_name(f"partial-{result.name}")
    job_file.write_text(json.dumps(job))
    run_in_teacher_environment(Path(__file__).with_name("teacher.py"), models, job_file, partial)
    partial.rename(result)


def run_in_teacher_environment(script: Path, *arguments: Path | str) -> None:
    finished = subprocess.run(
        [sys.executable, *TEACHER, "python", "-P", script, *arguments], capture_output=True, text=True
    )
    if finished.returncode:
        raise FacecoreError(f"{script.name} failed on {arguments[-1]}:\n{finished.stderr[-2000:]}")


def read_labels(data: Path, work: Path, name: str) -> Iterator[Label]:
    records = {record.file: record for record in SOURCES[name].read(data)}
    for shard in _shards(work, name):
        column = dict(np.load(shard))
        for i, (row, mesh) in enumerate(zip(column["row"], column["mesh"], strict=True)):
            yield Label(
                records[column["photo"][i]],
                row[:4],
                row[4:14].reshape(5, 2),
                float(row[14]),
                None if np.isnan(mesh).any() else mesh,
                column["window"][i],
                bool(column["alone"][i]),
            )


def mesh_edges(work: Path) -> np.ndarray:
    """Return the pairs of points that MediaPipe's tessellation joins."""
    return np.load(_shards(work, "faker")[0])["edges"]


def _shards(work: Path, name: str) -> list[Path]:
    if shards := sorted((work / "labels").glob(f"{name}-*.npz")):
        return shards
    raise FacecoreError(f"{work} has no labels for {name}. Run `facecore train` with `--step labels` first.")
