import threading

import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

import facecore
from facecore.video.aging import VideoAger
from tests.clips import difference, pictures_in, shot, write_clip
from tests.ui.visitor import Visitor


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "holiday.mov", shot("woman", 3) + shot("man", 3), sound="aac")


@pytest.fixture
def client(server, tmp_path):
    client = Client(server.url, download_files=tmp_path / "downloads", analytics_enabled=False)
    yield client
    client.close()


def test_the_endpoint_returns_what_the_library_makes_within_the_pages_limit(client, clip, tmp_path, monkeypatch):
    returned = client.predict(handle_file(clip), 75, at=0.2, wrinkles=1.5, api_name="/age_video")
    facecore.reage_video(clip, tmp_path / "wanted.mp4", 75, at=0.2, wrinkles=1.5)
    assert difference(pictures_in(returned), pictures_in(tmp_path / "wanted.mp4")).max() < 0.1
    with pytest.raises(AppError, match="under 18"):
        client.predict(handle_file(clip), 8, api_name="/age_video")
    long = write_clip(tmp_path / "long.mp4", shot("woman", 2), starts_ms=[0, 31_000])
    with pytest.raises(AppError, match=r"lasts 31 s\. Trim it to 30 s"):
        client.predict(handle_file(long), 75, api_name="/age_video")


def test_a_clip_is_previewed_cancelled_aged_played_and_downloaded(
    open_page, server, client, clip, example_paths, monkeypatch
):
    page = (visitor := Visitor(open_page())).page
    make, status = page.get_by_role("button", name="Age the whole video"), page.locator("#age-video")
    expect(page.locator("#age-photo")).to_contain_text("a video of up to 30 s")
    expect(make).to_be_hidden()
    visitor.upload(clip.read_bytes()[:-400], "broken.mov", "video/quicktime")
    expect(visitor.note).to_contain_text("damaged")
    visitor.upload(clip.read_bytes(), clip.name, "video/quicktime")
    expect(page.get_by_label("Female").first).to_be_checked()
    visitor.box("Preview frame").first.fill("0.2")
    expect(page.get_by_label("Male", exact=True).first).to_be_checked()
    expect(visitor.results).to_have_count(2)

    stopped = threading.Event()

    def endless(self, stills):
        try:
            for still in stills:
                yield still
                while not stopped.wait(0.05):
                    yield (still := type(still)(still.rgb, still.start + still.duration, still.duration))
        finally:
            stopped.set()

    with monkeypatch.context() as patch:
        patch.setattr(VideoAger, "aged", endless)
        make.click()
        expect(status).to_contain_text("of 6")
        assert client.predict(handle_file(example_paths[0]), 70, api_name="/age")  # another visitor is served meanwhile
        page.get_by_role("button", name="Cancel").click()
        visitor.until(lambda: stopped.is_set() and not list(server.cache.rglob("*.part")))

    make.click()
    expect(status.locator("video")).to_have_js_property("videoWidth", 256)
    expect(status.locator("video")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the MP4").click()
    assert download.value.suggested_filename == "holiday-age70.mp4"
    changed = difference(pictures_in(clip), pictures_in(download.value.path()))
    assert changed[:3].max() < 2.5 < 3.5 < changed[3:].min()

    visitor.box("Target age").fill("9")
    expect(status).to_contain_text("made at age 70")
    make.click()
    expect(status.get_by_role("alert")).to_contain_text("under 18")
    visitor.upload(example_paths[0].read_bytes())
    expect(visitor.download_button).to_be_visible()
    expect(status).to_be_hidden()
