"""The `facecore` command. Each subcommand imports what only it needs, so that the others start fast."""

import io
import sys
from typing import Annotated

import typer

import facecore
from facecore.cli import age, bench, evaluate, gallery, publish, serve, train, turn
from facecore.errors import FacecoreError, message_for

app = typer.Typer(
    help="Make the face in a photo older or younger, or turn its head.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (serve.serve, age.age, turn.turn, publish.publish, train.train, evaluate.evaluate, bench.bench):
    app.command()(command)
app.add_typer(gallery.app, name="gallery")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"facecore {facecore.__version__}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Typer takes the options that come before any subcommand from this signature."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # redirected on Windows, it has a code page that lacks most letters
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(windows_expand_args=False)  # it would expand quoted patterns, and `$` in a password
    except (FacecoreError, MemoryError, OSError) as error:
        sys.exit(f"facecore: {message_for(error)}")
