from pathlib import Path

from facecore.marks import marked_origin
from facecore.video.clip import Clip
from tests.clips import difference, pictures_in, shot, write_clip


def test_a_clip_is_aged_into_a_file_and_never_over_itself(run, tmp_path):
    source = write_clip(tmp_path / "clip.mp4", shot("woman", 2))
    assert run("age", "clip.mp4", "--to", "70", "--at", "0.05", "-o", "old.mp4") == (0, "old.mp4\n")
    assert difference(pictures_in(source), pictures_in("old.mp4")).min() > 5
    refusals = {
        "--to 70 -o clip.mp4 --overwrite": "never replaced",
        "--to 70 -o old.mp4": "already exists",
        "--to 70 -o old.jpg": "end its name in .mp4",
        "--years 30 -o group.mp4": "one person to one age",
        "--to 9 -o young.mp4": "under 18",
    }
    for arguments, message in refusals.items():
        status, printed = run("age", "clip.mp4", *arguments.split())
        assert status == 1 and message in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clip.mp4", "old.mp4"]


def test_a_pattern_finds_clips_and_a_broken_one_does_not_stop_the_rest(run, put, tmp_path):
    put("me.jpg")
    write_clip(tmp_path / "b.mov", shot("woman", 1))
    Path("a.mov").write_text("nothing")
    status, printed = run("age", "*.mov", "me.jpg", "--to", "70", "-o", "aged")
    assert status == 1 and "a.mov: This file is not a video" in printed
    assert sorted(path.name for path in Path("aged").iterdir()) == ["b-age70.mp4", "me-age70.jpg"]
    assert marked_origin(Path("aged/b-age70.mp4"))


def test_a_timeline_is_written_as_an_mp4(run, put):
    put("me.jpg")
    assert run("age", "me.jpg", "--make", "mp4", "--span", "61", "63", "-o", "life.mp4")[0] == 0
    assert Clip.open("life.mp4").frame_count == 24 and marked_origin(Path("life.mp4")) == ""
