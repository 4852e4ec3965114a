"""The manual is read from its own pages: its examples run, its links lead somewhere, and the code it names exists."""

import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import facecore
from facecore.cli import app
from tests.manual import PAGES, ROOT, blocks, lay_out_photos

ARCHITECTURE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
QUICK_COMMANDS = ("age", "turn", "gallery")  # the rest need data sets, a network or minutes


@pytest.fixture
def folder(tmp_path, monkeypatch):
    lay_out_photos(tmp_path)
    monkeypatch.chdir(tmp_path)


def commands(page):
    """Return the arguments of each line that is a `facecore` command."""
    lines = (shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines())
    return [words[1:] for words in lines if words and Path(words[0]).name == "facecore"]


@pytest.mark.parametrize("page", ["README.md", "docs/pose.md", "docs/video.md"])
def test_shell_examples_run(page, folder):
    assert commands(page)
    for arguments in commands(page):
        # Help still refuses a command or an option that does not exist.
        result = CliRunner().invoke(app, arguments if arguments[0] in QUICK_COMMANDS else [*arguments, "--help"])
        assert result.exit_code == 0, (arguments, result.output)
        if arguments[0] in QUICK_COMMANDS and "-o" in arguments:
            assert Path(arguments[arguments.index("-o") + 1]).exists()


@pytest.mark.parametrize(
    "page", ["README.md", "docs/library.md", "docs/pose.md", "docs/gallery.md", "docs/photos.md", "docs/video.md"]
)
def test_python_examples_run_and_write_what_they_name(page, folder):
    script = "\n".join(block for block in blocks(page, "python") if "gradio_client" not in block)
    exec(compile(script, page, "exec"), {})
    named = re.findall(r'"([\w/-]+\.\w+)"', script)
    assert named and [name for name in named if not Path(name).is_file()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_code_that_the_architecture_names_exists():
    packages = "|".join(module.name for module in pkgutil.iter_modules(facecore.__path__))
    names = re.findall(rf"`((?:{packages})\.[\w.]+)`", ARCHITECTURE)
    assert len(names) > 50
    for name in names:
        pkgutil.resolve_name(f"facecore.{name}")
