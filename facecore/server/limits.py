"""What visitors may cost the server, and how every event joins the queue."""

from typing import Any

KEEP_SECONDS = 30 * 60
GRACE_SECONDS = 5 * 60  # a phone that switches to its camera, or a dropped connection, looks like a closed tab
EXPIRY = (
    f"Everything is deleted {KEEP_SECONDS // 60} minutes after your last action, "
    f"or {GRACE_SECONDS // 60} minutes after your last window closes."
)
SWEEP_SECONDS = 10
COLLECT_SECONDS = 2 * 60  # for which a result can be downloaded with neither a cookie nor its session
QUEUE_LENGTH = 64
MOST_SESSIONS = 250  # Gradio keeps some state for each

# For all visitors together. With the 550 MB that the app needs once every tab has been used, they come to 1.45 GB.
WORKING_BYTES = 800 * 10**6  # running jobs, and the decoded photos that they leave room for
RESTING_BYTES = 400 * 10**6  # the share of that for photos that no job is using
GALLERY_BYTES = 100 * 10**6

CLIP_SECONDS, CLIP_RATE, CLIP_PX = 30, 60, 1920  # frames a second at that length; a larger video is reduced

DISK_BYTES = 2 * 10**9
UPLOAD_MEGABYTES = 100  # half a minute from a phone; a photo has a lower limit of its own
UPLOAD_BYTES = UPLOAD_MEGABYTES * 2**20
ARRIVING_BYTES = 400 * 10**6  # uploads under way, which cannot be deleted to make room

# Gradio counts concurrency per function unless events share an id.
ENGINE_QUEUE: dict[str, Any] = {"concurrency_id": "engine", "concurrency_limit": 2}
VIDEO_QUEUE: dict[str, Any] = {"concurrency_id": "video", "concurrency_limit": 1}  # apart, so that no photo waits
# Gradio drops an event that fires while its last one is pending, unless told to keep the latest.
PAGE_EVENT: dict[str, Any] = {**ENGINE_QUEUE, "api_visibility": "private", "trigger_mode": "always_last"}
