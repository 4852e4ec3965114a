"""Upload a bundle to a model repo, and the app to a Space that downloads it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi

from facecore.bundle import Bundle
from facecore.errors import FacecoreError
from facecore.hub import Repo, hub_errors

PROJECT = Path(__file__).parent.parent
MODEL_CARD = "docs/model-card.md"
# Named by kind, so that a stray photo or secret in the clone does not go along.
SPACE_FILES = (
    *("README.md", "LICENSE", "app.py", "requirements.txt", "docs/*.md", "facecore/**/*.py"),
    *("facecore/ui/static/*.*", "assets/examples/*.jpg", "assets/demo/*/*.jpg", "docs/*.jpg", "docs/*.png"),
    "assets/results.json",
)


@dataclass(frozen=True)
class Upload:
    repo: str
    kind: str  # "model" or "space"
    files: dict[str, Path]  # by their name in the repo

    @property
    def failure(self) -> str:
        return f"Cannot publish to the {self.kind} repo {self.repo}"

    def listing(self) -> Iterator[str]:
        sizes = {name: path.stat().st_size for name, path in sorted(self.files.items())}
        yield f"{self.kind} {self.repo}: {len(sizes)} files, {sum(sizes.values()) / 1e6:.1f} MB"
        yield from (f"{size:>12,}  {name}" for name, size in sizes.items())


def plan(bundle: Bundle, repo: str, space: str | None) -> list[Upload]:
    """Return what would go where, the bundle first. The network is not used."""
    for name in filter(None, (repo, space)):
        if Repo.named(name) != Repo(name):
            raise FacecoreError(f"A repo is named OWNER/NAME, not {name}.")
    if not (PROJECT / MODEL_CARD).is_file():
        raise FacecoreError(f"Publishing needs {MODEL_CARD} and the app's files: run it from a clone of facecore.")
    model = {path.name: path for path in bundle.checked_files()} | {"README.md": PROJECT / MODEL_CARD}
    app = {path.relative_to(PROJECT).as_posix(): path for pattern in SPACE_FILES for path in PROJECT.glob(pattern)}
    return [Upload(repo, "model", model), *([Upload(space, "space", app)] if space else [])]


def publish(uploads: list[Upload], *, private: bool) -> Iterator[str]:
    """Make each upload in one commit, and yield its repo's URL. A Space is pinned to the bundle that went with it."""
    api, pinned = HfApi(), ""
    # Nothing is sent until the Hub has agreed to every repo. The Space is the likelier to be refused, so it is first.
    urls = {upload.kind: _writable_repo(api, upload, private=private) for upload in reversed(uploads)}
    for upload in uploads:
        with hub_errors(upload.failure):
            if upload.kind == "space":  # before the commit, which starts the app
                api.add_space_variable(upload.repo, "FACECORE_BUNDLE", pinned)
            additions = [CommitOperationAdd(name, path) for name, path in upload.files.items()]
            commit = api.create_commit(upload.repo, additions, repo_type=upload.kind, commit_message="Publish facecore")
        pinned = f"{upload.repo}@{commit.oid}"
        yield urls[upload.kind]


def _writable_repo(api: HfApi, upload: Upload, *, private: bool) -> str:
    """Create the repo if it is new, and return its URL."""
    sdk = "gradio" if upload.kind == "space" else None
    with hub_errors(upload.failure):
        url = api.create_repo(upload.repo, repo_type=upload.kind, private=private or None, exist_ok=True, space_sdk=sdk)
        api.auth_check(upload.repo, repo_type=upload.kind, write=True)  # `exist_ok` accepts anyone's repo
    return str(url)
