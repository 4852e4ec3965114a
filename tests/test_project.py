"""What must agree across the project's files."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_requirements_match_the_declared_dependencies():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert (ROOT / "requirements.txt").read_text(encoding="utf-8").split() == declared


def test_ci_runs_the_readmes_test_command():
    readme = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    [command] = [line for line in readme if line.startswith("python3") and line.endswith("pytest")]
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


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
