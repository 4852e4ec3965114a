import os
import tempfile

import numpy as np
import pytest
from skimage import data

import facecore
from facecore.bundle import ASSETS, default_bundle
from facecore.geometry.mesh import Mesh

# Before huggingface_hub is imported: no test reaches the Hub, or finds an SFace that is on this computer.
HUB_CACHE = tempfile.TemporaryDirectory()
os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_CACHE=HUB_CACHE.name, FACECORE_SFACE="")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def astronaut():
    return data.astronaut()


@pytest.fixture(scope="session")
def example_paths():
    return sorted((ASSETS / "examples").glob("*.jpg"))


@pytest.fixture(scope="session")
def mesh():
    return default_bundle().model("mesh", Mesh)


@pytest.fixture(scope="session")
def example_face():
    def find(name):
        return facecore.find_faces(next((ASSETS / "examples").glob(f"?-{name}.jpg")))[0]

    return find
