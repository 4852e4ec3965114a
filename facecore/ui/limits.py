"""What visitors may cost the server, and how every event joins the queue."""

from typing import Any

KEEP_SECONDS = 25 * 60
SWEEP_SECONDS = 60  # with KEEP_SECONDS, files go within the promised 30 minutes
QUEUE_LENGTH = 64
MOST_SESSIONS = 250  # Gradio keeps a copy of the page's state for each
MEMORY_BYTES = 600 * 2**20  # the decoded photos of all visitors together

# Gradio counts concurrency per function unless events share an id.
ENGINE_QUEUE: dict[str, Any] = {"concurrency_id": "engine", "concurrency_limit": 2}
# Gradio drops an event that fires while its last one is pending, unless told to keep the latest.
PAGE_EVENT: dict[str, Any] = {**ENGINE_QUEUE, "api_visibility": "private", "trigger_mode": "always_last"}
