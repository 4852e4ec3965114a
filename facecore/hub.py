"""Files of a model repo on the Hugging Face Hub, through its client's cache."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from facecore.errors import FacecoreError

_REPO_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@(\S+))?", re.ASCII)
_NO_ACCESS = "it does not exist, or needs a token that you lack (`hf auth login`, or HF_TOKEN)"
_CAUSE_BY_STATUS = {401: _NO_ACCESS, 403: "the Hub refused access (403); check your token", 404: _NO_ACCESS}


@dataclass(frozen=True)
class Repo:
    id: str
    revision: str | None = None

    @classmethod
    def named(cls, name: str) -> "Repo | None":
        """Read `owner/name` or `owner/name@revision`."""
        match = _REPO_NAME.fullmatch(name)
        return cls(match[1], match[2]) if match else None

    def fetch(self, file: str, *, again: bool = False) -> Path:
        """Return a file's place in the cache, in a folder named after its commit."""
        from huggingface_hub import hf_hub_download

        with hub_errors(f"Cannot download {file} from the Hub repo {self.id}"):
            return Path(hf_hub_download(self.id, file, revision=self.revision, force_download=again))


@contextmanager
def hub_errors(what: str) -> Iterator[None]:
    """Turn a failure of the Hub's client into a message that names its first cause, in the Hub's words too."""
    try:
        yield
    except Exception as error:  # the Hub's, its HTTP client's and its Xet client's errors share no other base
        raise FacecoreError(f"{what}: {_cause(error)}.") from error


def _cause(error: BaseException) -> str:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        cause = _CAUSE_BY_STATUS.get(status, f"the Hub answered with error {status}")
        said = getattr(error, "server_message", None)
        return f"{cause}. The Hub says: {_one_line(said)}" if said else cause
    return _cause(error.__cause__) if error.__cause__ else _one_line(str(error))


def _one_line(message: str) -> str:
    return " ".join(message.split()).rstrip(".")
