"""The `facecore serve` command."""

from typing import Annotated

import typer

from facecore.errors import FacecoreError


def serve(
    host: Annotated[str | None, typer.Option(help="Address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="GRADIO_SERVER_PORT, or 7860")] = None,
    share: Annotated[bool, typer.Option("--share", help="Also get a public link, through Gradio's relay.")] = False,
    auth: Annotated[
        list[str] | None,
        typer.Option(metavar="USER:PASSWORD", envvar="FACECORE_AUTH", help="Ask for this login; may be repeated."),
    ] = None,
) -> None:
    """Start the app, to be used in a browser."""
    logins = [login.partition(":")[::2] for login in auth or []]
    if not all(user and password for user, password in logins):
        raise FacecoreError("Give --auth as USER:PASSWORD, with neither empty.")
    from facecore.ui.app import build_app, launch_app

    launch_app(build_app(), host=host, port=port, share=share or None, auth=logins or None)
