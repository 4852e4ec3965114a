"""Rows of captioned pictures, which wrap on a narrow screen as one wide picture cannot."""

import html
from collections.abc import Callable, Iterable

from facecore.photo import Rgb
from facecore.server.result_files import data_url


def figures(titled: Iterable[tuple[str, Rgb]], source: Callable[[Rgb], str] = data_url) -> str:
    cells = "".join(
        f'<figure><img src="{source(picture)}" alt=""><figcaption>{html.escape(title)}</figcaption></figure>'
        for title, picture in titled
    )
    return f'<div class="figures">{cells}</div>'
