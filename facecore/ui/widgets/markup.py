"""Words for a gr.HTML. Whatever a visitor typed or named stays text."""

import html
from collections.abc import Sequence

ON_CARD_CLICK = """element.addEventListener("click", ({ target }) => {
  const card = target.closest("[data-value]");
  if (card) trigger("click", { value: card.dataset.value });
});"""


def text(words: str) -> str:
    """Escape for HTML, and for the two template languages that gr.HTML passes its value through."""
    return html.escape(words).translate({ord(sign): f"&#{ord(sign)};" for sign in "{}$`\\"})


def counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def note(words: str) -> str:
    """Return a line that screen readers announce."""
    return f'<p class="note" role="status">{text(words)}</p>'


def problem(message: str) -> str:
    return f'<p class="note problem" role="alert">{text(message)}</p>'


def is_problem(said: str | None) -> bool:
    """Say whether a line, as the page sent it back, is a refusal."""
    return 'role="alert"' in (said or "")


def report(summary: str, skipped: Sequence[tuple[str, str]]) -> str:
    """Return a line, and below it the files that a batch skipped, each with its reason."""
    items = "".join(f"<li><bdi>{text(file)}</bdi>: {text(reason)}</li>" for file, reason in skipped)
    listed = f'<div class="note problem skipped" role="alert">Skipped {len(skipped)}:<ul>{items}</ul></div>'
    return note(summary) + (listed if skipped else "")
