"""A visitor's work outlasts a reload and a dropped connection, and goes only with a word."""

import time

import pytest
from playwright.sync_api import expect

from facecore import Gallery
from facecore.server.limits import EXPIRY, KEEP_SECONDS
from tests.ui.explorer import LEFT_CHEEK, Explorer
from tests.ui.visitor import answer_first_trial, enrol, open_panel, open_tab, until_loaded


@pytest.mark.thorough
def test_a_reload_brings_back_every_tab(start, photos):
    visitor, face = start("woman")
    page, face = visitor.page, face.replace(age=33)
    page.on("dialog", lambda dialog: dialog.accept())
    visitor.box("Age in the photo").fill("33")
    visitor.box("Target age").fill("45")
    open_panel(page, "Draw wrinkles")
    visitor.draw("Wrinkle", visitor.on_pad(face, 45, LEFT_CHEEK))
    open_panel(page, "Parents")
    visitor.put("father", photos["man"])
    visitor.box("Father's age").fill("61")
    open_tab(page, "Pose")
    visitor.press("Use the photo from the Age tab")
    visitor.box("Yaw").fill("-20")
    expect(page.locator("#pose-caption")).to_contain_text("20° left")
    enrol(page)
    answer_first_trial(page)
    open_tab(page, "Age")
    expect(page.locator("#age-guidance")).to_contain_text("Father")
    before = visitor.download().path().read_bytes()

    page.reload()
    until_loaded(page)
    expect(visitor.caption).to_contain_text("Age 33 on the left, 45 on the right")
    expect(visitor.box("Father's age")).to_have_value("61")
    expect(page.locator("#age-guidance")).to_contain_text("Father's photo, Sketch")
    assert visitor.download().path().read_bytes() == before
    open_tab(page, "Pose")
    expect(page.locator("#pose-caption")).to_contain_text("20° left")
    open_tab(page, "Gallery")
    assert len(Gallery.load(visitor.saved("Download gallery"))) == 1
    open_tab(page, "Evaluation")
    expect(page.locator("#evaluation-study")).to_contain_text("Trial 2 of 3")
    expect(page.locator("[data-card]").get_by_label("Age")).to_have_value("44")


def test_a_dropped_connection_or_a_closed_window_loses_neither_the_work_nor_the_last_move(start, server):
    visitor, face = start("woman")
    page, notice = visitor.page, visitor.page.locator("#notice")
    enrol(page)
    open_tab(page, "Age")
    page.context.set_offline(True)
    visitor.box("Target age").fill("55")
    expect(notice).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    visitor.sees(face, 55)
    expect(notice).to_have_count(0)

    page.route("**/queue/data*", lambda route: route.fulfill(status=502), times=1)  # an answer that breaks off
    with page.expect_event("load"):
        visitor.box("Target age").fill("60")
    visitor.sees(face, 60)

    window = server.app.retention.visits.windows[page.evaluate("history.state.facecore.session")]
    visitor = Explorer(page := page.context.new_page())
    notice.page.close()
    visitor.until(lambda: window.is_closed)
    page.goto(server.url)
    visitor.sees(face, 60)
    open_tab(page, "Gallery")
    assert len(Gallery.load(visitor.saved("Download gallery"))) == 1


@pytest.mark.parametrize(("restarts", "said"), [(False, EXPIRY), (True, "The server was restarted")])
@pytest.mark.thorough
def test_a_page_whose_work_is_gone_says_why_and_is_cleared(start, server, monkeypatch, restarts, said):
    visitor, _ = start("woman")
    expect(visitor.page.locator("#small-print")).to_contain_text(EXPIRY)
    if restarts:
        monkeypatch.setitem(server.app.config, "app_id", 1)
    visitor.until(lambda: not any(window.jobs for window in server.app.retention.visits.windows.values()))
    server.app.retention.sweep(time.time() + KEEP_SECONDS)
    visitor.box("Target age").fill("55")
    expect(visitor.page.locator("#notice")).to_contain_text(said)
    visitor.sees_no_result()
    expect(visitor.box("Target age")).to_have_value("70")


def test_deleting_asks_until_the_work_is_downloaded_and_says_when_it_fails(start):
    visitor, _ = start("woman")
    page, notice = visitor.page, visitor.page.locator("#notice")
    enrol(page)
    page.route("**/people.gallery", lambda route: route.abort(), times=1)
    visitor.press("Download gallery")
    expect(notice).to_contain_text("could not be downloaded")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as asked:
        visitor.press("Delete my photos")
    assert "not downloaded your gallery" in asked.value.message
    assert len(Gallery.load(visitor.saved("Download gallery"))) == 1

    for failure, why in (lambda r: r.abort(), "could not be reached"), (lambda r: r.fulfill(status=401), "has ended"):
        page.route("**/run/delete", failure, times=1)
        visitor.press("Delete my photos")
        expect(notice).to_contain_text(why)
        expect(notice).to_contain_text("Nothing was deleted")
    visitor.press("Delete my photos")  # a question now would be dismissed
    expect(notice).to_contain_text("have been deleted")


def test_without_cookies_pictures_downloads_and_a_reload_outlast_their_links(start, monkeypatch):
    monkeypatch.setattr("facecore.server.access.new_cookies", list)
    monkeypatch.setattr("facecore.server.access.COLLECT_SECONDS", 0)
    visitor, _ = start("woman")
    page = visitor.page
    assert page.context.cookies() == []
    open_panel(page, "Everyone in the photo")
    visitor.press("Age everyone")
    expect(page.locator("#age-everyone img")).to_be_visible()
    before = visitor.saved("↓ Group photo").read_bytes()
    page.reload()
    for picture in visitor.results.last, page.locator("#age-everyone img"):
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    assert visitor.saved("↓ Group photo").read_bytes() == before
