"""A visit that leaves files on the server, and a way to list them."""

from facecore.bundle import ASSETS
from tests.ui.wire import Wire

PATH = ASSETS / "examples" / "1-woman.jpg"
PHOTO = PATH.read_bytes()


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.stat().st_size}


def with_photo(server, **kind):
    """Return a visitor, their upload and its preview."""
    visitor = Wire(server.url, **kind)
    upload = visitor.upload(PHOTO)
    assert "Face found" in visitor.add_photo("age", upload)
    return visitor, upload, visitor.values[visitor.part("age-photo")]
