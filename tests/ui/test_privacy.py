"""What a browser cannot reach, and what its delete button does."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlparse

import httpx
from playwright.sync_api import expect

from facecore.photo import load_photo
from tests.server.visits import PATH, PHOTO, files_in, sessions_with_photos, with_photo
from tests.ui.visitor import PATIENCE_MS, Visitor, open_panel, open_tab, until_loaded


def test_in_another_sites_frame_files_are_closed_and_the_button_works(browser, server, tmp_path):
    """To a browser, localhost and 127.0.0.1 are two sites, and each is as good as HTTPS."""
    (tmp_path / "index.html").write_text(f'<iframe src="{server.url}" width=1200 height=700></iframe>')
    files = files_in(server.cache)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site,
        browser.new_context() as context,
    ):
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        context.set_default_timeout(PATIENCE_MS)
        context.route(lambda url: urlparse(url).hostname not in ("localhost", "127.0.0.1"), lambda route: route.abort())
        (page := context.new_page()).goto(f"http://localhost:{site.server_port}/")
        site.shutdown()
        until_loaded(frame := page.frames[1])
        visitor = Visitor(frame)
        visitor.upload(PHOTO)
        expect(result := visitor.results.nth(1)).not_to_have_js_property("naturalWidth", 0)
        assert [cookie["name"] for cookie in context.cookies()] == ["facecore-framed"]
        assert httpx.get(result.get_attribute("src")).status_code == 403
        open_panel(frame, "Everyone in the photo")
        frame.get_by_role("button", name="Age everyone").click()
        expect(frame.locator("#age-everyone img")).to_be_visible()
        for button, ending in (visitor.download_button, "age70"), (frame.get_by_text("↓ Group photo"), "years+30"):
            with page.expect_download() as started:
                button.click()
            assert started.value.suggested_filename == f"photo-{ending}.jpg"
            assert load_photo(started.value.path()).shape == load_photo(PHOTO).shape
        frame.get_by_role("button", name="Delete my photos").click()
        expect(frame.locator("#notice")).to_contain_text("have been deleted")
    assert files_in(server.cache) <= files


def test_the_button_clears_disk_memory_and_every_window_of_the_browser(open_page, server):
    _, *kept = with_photo(server)
    files, sessions = files_in(server.cache), set(server.app.state_holder.session_data)
    earlier = Visitor(open_page())
    earlier.upload(PHOTO)
    expect(earlier.results).to_have_count(2)
    page = earlier.page.context.new_page()
    page.goto(server.url)
    until_loaded(page)
    open_tab(page, "Gallery")
    page.locator("#gallery-choosers input[name=photos]").set_input_files(PATH)
    expect(page.locator(".people bdi")).to_have_count(1)
    page.set_input_files("#gallery-photo input[type=file]", PATH)
    expect(page.locator(".rankings h3")).to_have_count(1)
    sessions = set(server.app.state_holder.session_data) - sessions
    assert files_in(server.cache) - files and "visit-" in (held := held_for(server, sessions))
    assert "data:image/jpeg" not in held  # the pictures in the page's markup are not kept at all

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete my photos").click()
    for window in page, earlier.page:
        expect(window.locator("#notice")).to_contain_text("have been deleted")
    earlier.sees_no_result()
    until_loaded(page)
    open_tab(page, "Gallery")
    expect(page.get_by_role("button", name="Load the demo")).to_be_visible()
    expect(page.locator(".people bdi, #gallery-photo img")).to_have_count(0)
    assert files_in(server.cache) == files >= {Path(file["path"]) for file in kept}
    assert "visit-" not in (held := held_for(server, sessions)) and str(server.cache) not in held
    assert not sessions & sessions_with_photos(server)
    assert not any(len(server.app.galleries.of(session)) for session in sessions)


def held_for(server, sessions):
    states = server.app.state_holder.session_data
    return repr([(states[name].config_values, states[name].state_data) for name in sessions if name in states])


def test_the_next_login_in_a_browser_gets_none_of_the_last_ones_pictures(browser, server_with_logins):
    def log_in(user):
        page.get_by_label("username").fill(user)
        page.get_by_label("password").fill("pw")
        page.get_by_role("button", name="Login").click()
        until_loaded(page)

    with browser.new_context() as context:
        url = server_with_logins.url
        context.route(lambda asked: not asked.startswith(url), lambda route: route.abort())
        (page := context.new_page()).set_default_timeout(PATIENCE_MS)
        assert page.goto(url).headers["cache-control"] == "no-store"  # so Back cannot bring a page back as it was
        log_in("ada")
        (visitor := Visitor(page)).upload(PHOTO)
        expect(visitor.results).to_have_count(2)
        pictures = [image.get_attribute("src") for image in (visitor.preview, *visitor.results.all())]
        statuses = "urls => Promise.all(urls.map(async (url) => (await fetch(url)).status))"
        assert page.evaluate(statuses, pictures) == [200] * 3
        page.goto(f"{url}logout")
        log_in("bob")
        assert page.evaluate(statuses, pictures) == [403] * 3
