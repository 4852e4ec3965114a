"""A file appears whole or not at all."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from facecore import FacecoreError
from facecore.files import write_whole
from facecore.photo import WRITE_SUFFIXES, save_animation, save_photo


@pytest.mark.parametrize("name", [*(f"me{suffix}" for suffix in WRITE_SUFFIXES), "life.gif", "life.webp"])
def test_a_disk_that_lacks_room_for_the_last_byte_keeps_the_old_file(astronaut, tmp_path, name):
    def save(picture):
        save_animation([picture, ~picture], path, 50) if "life" in name else save_photo(picture, path)

    resource, path = pytest.importorskip("resource"), tmp_path / name
    save(astronaut[:128, :128])
    size, limits = path.stat().st_size, resource.getrlimit(resource.RLIMIT_FSIZE)
    path.write_bytes(b"old")
    with pytest.raises(FacecoreError, match="Cannot write"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1, limits[1]))
        try:
            save(astronaut[:128, :128])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_the_next_save_removes_what_a_killed_one_left(tmp_path):
    script = "from facecore.files import *; import sys\nwith written_whole(Path(sys.argv[1])): os._exit(9)"
    subprocess.run([sys.executable, "-c", script, path := tmp_path / "people.gallery"], check=False)
    assert [file.suffix for file in tmp_path.iterdir()] == [".part"]
    write_whole(path, b"new")
    assert list(tmp_path.iterdir()) == [path]


def test_threads_may_write_one_file_at_once(tmp_path):
    contents = [bytes([number]) * 100_000 for number in range(40)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write_whole, [tmp_path / "one"] * len(contents), contents))
    [file] = tmp_path.iterdir()
    assert file.read_bytes() in contents
