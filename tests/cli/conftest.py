import sys

import pytest

from facecore.cli import main
from facecore.photo import save_photo


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder, and returns its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["facecore", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        printed, code = "".join(capsys.readouterr()), stop.value.code
        return (1, printed + code) if isinstance(code, str) else (code, printed)

    return run


@pytest.fixture
def put(tmp_path, astronaut):
    def put(*names):
        for name in names:
            save_photo(astronaut, tmp_path / name)

    return put
