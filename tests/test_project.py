"""What must agree across the project's files."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_requirements_match_the_declared_dependencies():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert (ROOT / "requirements.txt").read_text(encoding="utf-8").split() == declared


def test_the_wheel_ages_a_photo_away_from_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    script = "from facecore import bundle, cli; print(bundle.ASSETS); cli.main()"
    example = min((site / "facecore" / "assets" / "examples").glob("*.jpg"))
    command = [sys.executable, "-c", script, "age", example, "--to", "70", "-o", tmp_path / "old.jpg"]
    printed = subprocess.run(command, cwd=site, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == [str(site / "facecore" / "assets"), str(tmp_path / "old.jpg")]
    assert {path.name for path in (site / "facecore/ui/static").iterdir()} >= {"page.css", "page.js", "icon.svg"}
