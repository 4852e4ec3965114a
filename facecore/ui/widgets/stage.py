"""Where a result is shown."""

from typing import Any


def result_picture(label: str, elem_id: str, **more: Any) -> dict[str, Any]:
    """Return the settings of a picture that is only looked at. Its label is for screen readers."""
    return {
        "label": label,
        "show_label": False,
        "interactive": False,
        "buttons": ["fullscreen"],
        "elem_id": elem_id,
    } | more
