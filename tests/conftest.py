import io
import os
import tempfile
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from skimage import data

import facecore
from facecore.bundle import ASSETS, default_bundle
from facecore.geometry.mesh import Mesh
from tests.stand_in_hub import Hub

# Before huggingface_hub is imported: no test reaches the Hub, or finds an SFace that is on this computer.
HUB_CACHE = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=HUB_CACHE.name, FACECORE_SFACE="")


def pytest_addoption(parser):
    parser.addoption(
        "--thorough",
        action="store_true",
        help="Also run the long browser visits, every kind of file by every way in, and Firefox.",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: takes minutes, so runs only with --thorough")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--thorough"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in to which the real client is pointed, with an empty cache and a made-up token."""
    from huggingface_hub import constants

    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_TOKEN", "made-up")
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        yield hub
        hub.may_answer.set()
        hub.shutdown()


def serving(**settings):
    """Yield the app on loopback. Its `cache` is the folder that holds visitors' files."""
    from facecore.server.folders import private_root
    from facecore.ui.app import build_app, page_settings

    url = (app := build_app()).start(**page_settings(), **settings)
    yield SimpleNamespace(url=url, photo_cache=app.photo_cache, cache=private_root(), app=app)
    app.close()


@pytest.fixture(scope="session")
def server_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("gradio")))
        patch.delenv("GRADIO_SERVER_PORT", raising=False)
        yield


@pytest.fixture(scope="session")
def server(server_environment):
    yield from serving()


@pytest.fixture(scope="session")
def server_with_logins(server_environment):
    yield from serving(auth=[("ada", "pw"), ("bob", "pw")])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def astronaut():
    return data.astronaut()


@pytest.fixture(scope="session")
def pair(astronaut):
    """Two faces far apart, the larger on the left."""
    smaller = np.asarray(Image.fromarray(astronaut[:, ::-1]).resize((400, 400)))
    return np.hstack([astronaut, np.pad(smaller, ((0, 112), (0, 112), (0, 0)), mode="edge")])


@pytest.fixture(scope="session")
def example_paths():
    return sorted((ASSETS / "examples").glob("*.jpg"))


@pytest.fixture(scope="session")
def cut_out_child():
    """A PNG of the example child, whose pale background is transparent."""
    rgb = np.asarray(Image.open(ASSETS / "examples" / "5-child.jpg").resize((400, 400)))
    regions, _ = ndimage.label(np.abs(rgb.astype(int) - rgb[0, 0]).max(2) < 30)
    alpha = ndimage.gaussian_filter(255.0 * (regions != regions[0, 0]), 1).round().astype(np.uint8)
    Image.fromarray(np.dstack([rgb, alpha])).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.fixture(scope="session")
def mesh():
    return default_bundle().model("mesh", Mesh)


@pytest.fixture(scope="session")
def example_face():
    def find(name):
        return facecore.find_faces(next((ASSETS / "examples").glob(f"?-{name}.jpg")))[0]

    return find
