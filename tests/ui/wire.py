"""A visitor without a browser, who sends what the page sends."""

import json
import secrets
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx


class RefusedError(Exception):
    pass


class Wire:
    """`values` is what each component shows, by its number."""

    def __init__(self, url, *, keeps_cookies=True, login=None):
        jar = CookieJar(DefaultCookiePolicy(allowed_domains=None if keeps_cookies else []))
        self.http = httpx.Client(base_url=url, timeout=300, trust_env=False, cookies=jar)
        self.http.get("", headers={"Accept": "text/html"})
        if login:
            self.log_in(*login)
        config = self.http.get("config").json()
        self.session, self.events = secrets.token_hex(8), config["dependencies"]
        self.props = {part["id"]: part["props"] for part in config["components"]}
        self.values = {number: props.get("value") for number, props in self.props.items()}

    def log_in(self, user, password):
        self.http.post("login", data={"username": user, "password": password}).raise_for_status()

    def part(self, name):
        return next(
            number for number, props in self.props.items() if name in (props.get("elem_id"), props.get("label"))
        )

    def event(self, name, output=None):
        named = (event for event in self.events if event["backend_fn"] and name in event["api_name"])
        return next(event for event in named if output is None or self.part(output) in event["outputs"])

    def upload(self, content, name="photo.jpg"):
        [path] = self.http.post("gradio_api/upload", files={"files": (name, content)}).raise_for_status().json()
        return {"path": path, "meta": {"_type": "gradio.FileData"}}

    def fetch(self, file):
        return self.http.get(f"gradio_api/file={file['path']}")

    def join(self, event, *first, **event_data):
        data = [*first, *(self.values[number] for number in event["inputs"][len(first) :])]
        sent = {"fn_index": event["id"], "data": data, "event_data": event_data, "session_hash": self.session}
        return self.http.post(
            "gradio_api/queue/join", content=json.dumps(sent), headers={"Content-Type": "application/json"}
        )

    def fire(self, event, *first, **event_data):
        """Run an event, with these values for its first inputs, and return its first output."""
        if (joined := self.join(event, *first, **event_data)).is_error:
            raise RefusedError(joined.text)
        lines = self.http.get("gradio_api/queue/data", params={"session_hash": self.session}).text.split("\n\n")
        [done] = (json.loads(line.removeprefix("data:")) for line in lines if '"process_completed"' in line)
        if not done["success"]:
            raise RefusedError(done["output"]["error"])
        for number, value in zip(event["outputs"], done["output"]["data"], strict=True):
            is_update = isinstance(value, dict) and value.get("__type__") == "update"
            self.values[number] = value.get("value", self.values[number]) if is_update else value
        return self.values[event["outputs"][0]]

    def call(self, endpoint, *arguments):
        return self.fire(next(event for event in self.events if event["api_name"] == endpoint), *arguments)

    def run(self, endpoint, *arguments):
        """Call an endpoint that is outside the queue, as the page's own script does."""
        sent = {"data": arguments, "session_hash": self.session}
        return next(
            iter(self.http.post(f"gradio_api/run/{endpoint}", json=sent).raise_for_status().json()["data"]), None
        )

    def add_photo(self, slot, file):
        """Put an upload in a slot, and return what the slot says."""
        self.fire(self.event("on_arrival", f"{slot}-photo"), f"0 {file['path']}")
        return self.values[self.part(f"{slot}-note")]

    def result(self, tab, settings=None):
        self.values |= {self.part(label): value for label, value in (settings or {}).items()}
        self.fire(self.event("on_settings", f"{tab}-result"))
        return self.values[self.part(f"{tab}-result")]

    def make(self, result, settings):
        """Press the button that a result waits for. One event makes it, and another, of the same inputs, shows it."""
        self.values |= {self.part(label): value for label, value in settings.items()}
        showing = self.event("on_change", result)
        alike = (event for event in self.events if event["inputs"] == showing["inputs"])
        self.fire(next(event for event in alike if "on_make" in event["api_name"]))
        self.fire(showing)
