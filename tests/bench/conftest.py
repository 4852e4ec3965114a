import pytest

from facecore.bench.inputs import Inputs


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    return Inputs([], tmp_path_factory.mktemp("bench"), repeats=1)
