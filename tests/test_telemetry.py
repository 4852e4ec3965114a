"""onnxruntime keeps no device id and queues no telemetry, however facecore comes to import it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# Stops the import if telemetry is on, so that even a failing test reports nothing to anyone.
GUARD = """
import os, sys
def guard(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1", "onnxruntime would start its telemetry"
sys.addaudithook(guard)
"""
WAYS_IN = {
    "library": "import facecore; facecore.find_faces('assets/examples/2-man.jpg')",
    "command line": "from facecore.cli import app; "
    "app(['turn', 'assets/examples/2-man.jpg', '-o', OUT], standalone_mode=False)",
    "a module that imports it at the top": "import facecore.bench.peers",
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_fresh_home_stays_empty(way, tmp_path):
    (home := tmp_path / "home").mkdir()
    # Nothing else is passed on: onnxruntime is quiet anyway if it sees CI, or the variable of any CI service.
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home)) | {"HF_HUB_OFFLINE": "1"}
    script = f"{GUARD}OUT = {str(tmp_path / 'out.jpg')!r}\n{WAYS_IN[way]}\nassert 'onnxruntime' in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent.parent, env=environment, check=True)
    assert list(home.rglob("*")) == []
