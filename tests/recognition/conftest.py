from functools import cache

import pytest

import facecore
from facecore.bundle import ASSETS
from facecore.recognition.gallery import Gallery


@pytest.fixture(scope="session")
def demo():
    """Returns the faces in the one demo picture whose name ends so."""

    @cache
    def faces(ending):
        [path] = (ASSETS / "demo").glob(f"*/*{ending}.jpg")
        return facecore.find_faces(path)

    return faces


@pytest.fixture(scope="session")
def six(demo):
    gallery = Gallery()
    for letter in "ABCDEF":
        gallery.enrol(letter, demo(f"Blend_{letter}")[0])
    return gallery


@pytest.fixture
def gallery(six):
    """People A to F, free to change. Their templates are made once for all tests."""
    gallery = Gallery()
    gallery.merge(six)
    return gallery
