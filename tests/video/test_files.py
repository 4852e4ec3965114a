"""What is read, and what is written. No face is needed here: the pictures pass through an ager that does nothing."""

from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest

from facecore import FacecoreError
from facecore.marks import ALTERED_XMP, marked_origin
from facecore.video import clip as clip_module
from facecore.video.aging import saving_aged
from facecore.video.clip import Clip
from tests.clips import TONE_HZ, difference, pictures_in, write_clip

QUARTERS = np.array([[(200, 60, 40), (40, 180, 70)], [(50, 70, 210), (224, 172, 140)]], np.uint8)
CARD = QUARTERS.repeat(32, 0).repeat(48, 1)
BT709 = {"colorspace": 1, "color_primaries": 1, "color_trc": 1}


def steps_of(source):
    clip = Clip.open(source)
    idle = SimpleNamespace(chosen=SimpleNamespace(photo=pictures_in(source)[0]), aged=lambda stills: stills)
    return saving_aged(clip, source.with_name("out.mp4"), idle)


def rewritten(source):
    list(steps_of(source))
    return source.with_name("out.mp4")


def quarters(rgb):
    return rgb[len(rgb) // 4 :: len(rgb) // 2, rgb.shape[1] // 4 :: rgb.shape[1] // 2][:2, :2].astype(int)


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "tags"),
    [
        ("untagged.mp4", "libx264", "yuv420p", {}),
        ("full-range.mp4", "libx264", "yuv420p", {"colorspace": 5, "color_range": 2}),
        ("phone.mov", "libx265", "yuv420p10le", BT709),
        ("browser.webm", "libvpx-vp9", "yuv444p", BT709),
    ],
)
def test_any_format_becomes_h264_for_browsers_in_the_same_colours(tmp_path, name, codec, pixels, tags):
    result = rewritten(write_clip(tmp_path / name, [CARD] * 3, codec, pixels=pixels, tags=tags))
    with av.open(result) as file:
        context, frames = file.streams.video[0].cctx, list(file.decode(video=0))
        assert (context.name, context.pix_fmt, len(frames)) == ("h264", "yuv420p", 3)
        assert context.colorspace == tags.get("colorspace", 2)
    np.testing.assert_allclose(quarters(pictures_in(result)[0]), QUARTERS, atol=3)
    assert result.read_bytes().index(b"moov") < result.read_bytes().index(b"mdat")


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (-90, False), (180, False), (0, True), (90, True)])
def test_a_phones_turn_is_applied_and_not_passed_on(tmp_path, degrees, mirrored):
    source = write_clip(tmp_path / "a.mov", [CARD], adjust=lambda s: s.set_display_rotation(degrees, hflip=mirrored))
    with av.open(rewritten(source)) as file:
        frame = next(file.decode(video=0))
    expected = np.rot90(CARD, degrees // 90)[:, :: -1 if mirrored else 1]
    assert frame.rotation == 0 and difference(frame.to_ndarray(format="rgb24"), expected) < 4


def test_odd_sides_gain_a_pixel_and_wide_pixels_become_square(tmp_path):
    [odd] = pictures_in(rewritten(write_clip(tmp_path / "a.webm", [CARD[:63, :95]], "libvpx-vp9")))
    assert odd.shape == CARD.shape and difference(odd, CARD) < 4
    wide = write_clip(tmp_path / "a.mp4", [CARD], adjust=lambda s: setattr(s.cctx, "sample_aspect_ratio", Fraction(2)))
    assert pictures_in(wide).shape[1:3] == (64, 192)
    assert next(Clip.open(wide, longer_px=96).stills()).rgb.shape[:2] == (32, 96)


@pytest.mark.parametrize(("curve", "white"), [(18, 0.75), (16, 0.58)], ids=["HLG", "PQ"])
def test_hdr_comes_down_with_grey_and_white_where_an_ordinary_camera_puts_them(tmp_path, curve, white):
    signal = np.array([[0, 0.38], [white, 1]]).repeat(32, 0).repeat(32, 1)  # ITU-R BT.2408's levels
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": curve}
    picture = np.rint(65535 * np.dstack([signal] * 3)).astype(np.uint16)
    result = rewritten(write_clip(tmp_path / "a.mov", [picture], "libx265", pixels="yuv420p10le", tags=tags))
    np.testing.assert_allclose(quarters(pictures_in(result)[0]), np.dstack([[[0, 108], [232, 253]]] * 3), atol=4)
    assert Clip.open(result).colours.curve == 1


@pytest.mark.parametrize(
    ("name", "codec", "sound", "first_ms"),
    [
        ("a.mp4", "libx264", "aac", 0),
        ("a.mov", "libx264", "pcm_s16le", 0),
        ("a.webm", "libvpx-vp9", "libopus", 0),
        ("late.webm", "libvpx-vp9", "libopus", 5000),
    ],
)
def test_uneven_frames_keep_their_times_and_their_sound(tmp_path, name, codec, sound, first_ms):
    starts = [0, 40, 60, 300, 310, 720, 760]
    source = write_clip(tmp_path / name, [CARD] * 7, codec, starts_ms=[first_ms + ms for ms in starts], sound=sound)
    with av.open(result := rewritten(source)) as file:
        assert file.duration / av.time_base == pytest.approx(0.8, abs=0.03)
        assert file.streams.audio[0].cctx.name == "aac"
        samples = np.hstack([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    np.testing.assert_allclose([float(still.start) * 1000 for still in Clip.open(result).stills()], starts, atol=8)
    assert len(samples) / 48_000 == pytest.approx(0.8, abs=0.03)
    assert np.abs(np.fft.rfft(samples, 48_000)).argmax() == TONE_HZ
    assert samples.std() == pytest.approx(0.35, abs=0.03)


def test_a_result_is_marked_and_says_nothing_of_where_or_when(tmp_path):
    def locate(stream):
        stream.container.metadata.update(location="+48.8577+002.2950/", title="Paris", creation_time="2020-01-01")
        for track in stream.container.streams:
            track.metadata["handler_name"] = "Paris"

    source = write_clip(tmp_path / "a.mov", [CARD] * 3, sound="aac", adjust=locate)
    content = (result := rewritten(source)).read_bytes()
    for secret in (b"48.8577", b"Paris"):
        assert secret in source.read_bytes() and secret not in content
    with av.open(result) as file:
        assert "creation_time" not in file.metadata and "Altered" in file.metadata["comment"]
    assert marked_origin(result) == "" and ALTERED_XMP.encode() in content


def test_a_job_that_is_stopped_leaves_the_old_file_and_no_other(tmp_path):
    steps = steps_of(write_clip(tmp_path / "a.mp4", [CARD] * 30, sound="aac"))
    (tmp_path / "out.mp4").write_text("old")
    assert next(steps) == 1
    steps.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mp4", "out.mp4"]
    assert (tmp_path / "out.mp4").read_text() == "old"


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx-vp9")])
def test_a_file_cut_short_is_refused_before_any_work(tmp_path, rng, name, codec):
    whole = write_clip(tmp_path / name, rng.integers(256, size=(40, 32, 32, 3), dtype=np.uint8), codec).read_bytes()
    for length in (0, 20, 300, len(whole) // 2):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(FacecoreError, match="damaged"):
            Clip.open(tmp_path / name)


def test_what_is_not_a_video_is_refused_and_a_playlist_opens_nothing(tmp_path, example_paths, monkeypatch):
    clip = write_clip(tmp_path / "a.mp4", [CARD])
    (playlist := tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    refusals = {playlist: "not a video", example_paths[0]: "not a video", tmp_path: "Cannot read", b"": "by its path"}
    for source, message in refusals.items():
        with pytest.raises(FacecoreError, match=message):
            Clip.open(source)
    monkeypatch.setattr(clip_module, "MAX_MEGAPIXELS", 0.001)
    with pytest.raises(FacecoreError, match="96 x 64 pixels"):
        Clip.open(clip)
