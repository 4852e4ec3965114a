"""Real hands, cut out of everyday photos, to lay over faces."""

import tempfile
from pathlib import Path

import numpy as np

from facecore.training import datasets
from facecore.training.labels import run_in_teacher_environment
from facecore.training.packing import joined


def pack_hands(data: Path, work: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name("hand_teacher.py")
        run_in_teacher_environment(script, folder, data / Path(datasets.helen(data)[0].file).parent)
        hands = [file.read_bytes() for file in sorted(Path(folder).iterdir())]
    np.savez(work / "heads" / "hands.npz", **joined("rgba", hands))
