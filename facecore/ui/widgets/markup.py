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
    return note(summary) + listed(f"Skipped {len(skipped)}:", skipped)


def listed(heading: str, problems: Sequence[tuple[str, str]]) -> str:
    """Return files' names, each with what went wrong with it; or nothing, if there are none."""
    items = "".join(f"<li><bdi>{text(file)}</bdi>: {text(reason)}</li>" for file, reason in problems)
    return f'<div class="note problem skipped" role="alert">{text(heading)}<ul>{items}</ul></div>' * bool(problems)
