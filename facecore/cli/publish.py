"""The `facecore publish` command."""

from typing import Annotated

import typer

from facecore.bundle import default_bundle


def publish(
    repo: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="The model repo for the bundle and its card.")],
    space: Annotated[str | None, typer.Option(metavar="OWNER/NAME", help="Also put the app in this Space.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Make any new repo private.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would go, and send nothing.")] = False,
) -> None:
    """Upload the bundle in use to the Hugging Face Hub, and the app to a Space that downloads it."""
    from facecore import publish

    uploads = publish.plan(default_bundle(), repo, space)
    listing = (line for upload in uploads for line in upload.listing())
    for line in listing if dry_run else publish.publish(uploads, private=private):
        typer.echo(line)
