import shutil

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from facecore import FacecoreError, Gallery
from facecore.server.gallery_store import GalleryStore
from facecore.ui.gallery.people import DEMO
from facecore.ui.widgets.batch_upload import UPLOAD_PREFIX
from tests.ui.visitor import open_panel, open_tab

A, B = DEMO / "people" / "Blend_A.jpg", DEMO / "people" / "Blend_B.jpg"
TURNED_A = DEMO / "probes" / "1-Blend_A_turned.jpg"
EXAMPLES = DEMO.parent / "examples"
AWKWARD_NAME = "<b>लता</b> ${1+1} {{x}} `"


@pytest.fixture
def open_gallery(open_page):
    def open_gallery():
        page = open_page()
        open_tab(page, "Gallery")
        return page

    return open_gallery


def names(page):
    return page.locator(".people bdi")


def choose(page, kind, files):
    page.locator(f"#gallery-choosers input[name={kind}]").set_input_files(files)


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path()


@pytest.mark.thorough
def test_the_demo_from_one_click_to_csv(open_gallery):
    page = open_gallery()
    verdicts = page.locator(".rankings h3")
    expect(page.locator("#gallery-status")).to_contain_text("SFace, which is more accurate, is not available")
    page.get_by_role("button", name="Load the demo").click()
    expect(verdicts).to_have_text(["Blend A"])
    expect(page.locator(".rankings .score").first).to_contain_text("threshold")
    page.get_by_title("A stranger").click()
    expect(verdicts).to_have_text(["No match"])
    page.get_by_title("A group").click()
    expect(page.locator(".group-names bdi")).to_have_count(3)
    assert sorted(page.locator(".group-names bdi").all_inner_texts()) == ["Blend D", "Blend F", "No match"]
    for name in ("Blend D", "Blend F"):
        page.locator(".group-photo").get_by_title(name).click()
        expect(verdicts).to_have_text([name])
    threshold = page.locator(".rankings .score small").first
    normal = threshold.inner_text()
    page.get_by_label("Lenient").check()
    expect(threshold).not_to_have_text(normal)
    page.get_by_label("Normal").check()
    expect(threshold).to_have_text(normal)
    assert downloaded(page, "Download results").read_text(encoding="utf-8-sig").count(",True,") == 2

    page.get_by_title("Blend B turned").click()
    open_panel(page, "Recogniser and views")
    page.get_by_label("Multi-Region Histograms").check()
    page.get_by_label("Compare with and without views").check()
    with_views, without = (page.locator(".rankings section").nth(column).locator("li").first for column in (0, 1))
    expect(without).to_contain_text("as enrolled")
    expect(with_views).to_contain_text("Blend Bturned 45° right")


def test_people_are_enrolled_edited_kept_and_private(open_gallery, server, tmp_path):
    page, album = open_gallery(), tmp_path / "album"
    (album / "李").mkdir(parents=True)
    shutil.copy(B, album / "李" / "1.jpg")
    (album / "notes.txt").write_text("not a photo")
    choose(page, "folder", album)
    expect(page.locator(".skipped li")).to_contain_text(["notes.txt: This file is not a picture"])
    page.get_by_placeholder("Name (or").fill(AWKWARD_NAME)
    choose(page, "photos", [A, TURNED_A])
    expect(names(page)).to_have_text(["李", AWKWARD_NAME])
    expect(page.get_by_placeholder("Name (or")).to_have_value("")
    assert list(server.cache.glob(f"*/{UPLOAD_PREFIX}*")) == []

    names(page).first.click()
    expect(page.get_by_label("New name")).to_have_value("李")
    page.get_by_label("New name").fill("B")
    page.get_by_role("button", name="Rename").click()
    expect(names(page)).to_have_text(["B", AWKWARD_NAME])
    file = downloaded(page, "Download gallery")
    assert [len(photos) for photos in Gallery.load(file).people.values()] == [1, 2]
    assert all(photo.templates for photos in Gallery.load(file).people.values() for photo in photos)
    names(page).last.click()
    page.get_by_role("button", name=f"Remove {AWKWARD_NAME}", exact=True).click()
    expect(names(page)).to_have_text(["B"])

    (tmp_path / "cut.gallery").write_bytes(file.read_bytes()[:-500])
    choose(page, "gallery", tmp_path / "cut.gallery")
    expect(page.locator("#gallery-report")).to_contain_text("damaged or cut short")
    assert list(Gallery.load(downloaded(page, "Download gallery")).people) == ["B"]
    names(page).first.click()
    expect(page.get_by_label("New name")).to_have_value("B")
    page.get_by_label("New name").fill("Bea")
    page.get_by_role("button", name="Rename").click()
    expect(names(page)).to_have_text(["Bea"])
    choose(page, "gallery", file)
    expect(names(page)).to_have_text(["Bea", AWKWARD_NAME])

    other = open_gallery()
    choose(other, "photos", A)
    expect(names(other)).to_have_text(["Blend A"])
    other.on("dialog", lambda dialog: dialog.accept())
    other.get_by_role("button", name="Remove everyone").click()
    expect(names(other)).to_have_count(0)
    assert len(Gallery.load(downloaded(page, "Download gallery"))) == 2


def drop(page, target, *paths):
    """Through the browser's own input, since only such a drop can hold a folder."""
    target.scroll_into_view_if_needed()
    box, session = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data})


@pytest.mark.thorough
def test_people_are_put_right(open_gallery, tmp_path):
    page, group = open_gallery(), DEMO / "probes" / "6-A_group.jpg"
    cards, typed = page.locator(".people button"), page.get_by_placeholder("Name (or")
    (tmp_path / "Ada").mkdir()
    shutil.copy(A, tmp_path / "Ada" / "1.jpg")
    (tmp_path / "IMG_4411.jpg").write_text("not a photo")
    drop(page, page.locator(".nobody"), tmp_path / "Ada", B)
    expect(cards).to_have_text(["Ada", "Blend B"])
    typed.fill("A.")
    choose(page, "photos", tmp_path / "IMG_4411.jpg")
    expect(page.locator(".skipped li")).to_have_count(1)
    choose(page, "photos", TURNED_A)
    expect(cards).to_have_text(["Ada", "Blend B", "A."])

    cards.last.click()
    expect(page.get_by_label("New name")).to_have_value("A.")
    page.get_by_label("The same person as").click()
    page.get_by_role("option", name="Ada").click()
    page.get_by_role("button", name="Merge").click()
    expect(cards).to_have_text(["Ada2 photos", "Blend B"])
    page.get_by_label("Remove photo 2 of Ada").click()
    expect(cards).to_have_text(["Ada", "Blend B"])
    page.get_by_role("button", name="Remove Ada").click()
    expect(cards).to_have_text(["Blend B"])
    page.get_by_role("button", name="Undo").click()
    expect(cards).to_have_text(["Ada", "Blend B"])
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()

    typed.fill("Cy")
    choose(page, "photos", group)
    page.locator(".group-photo button").nth(1).click()
    expect(page.locator(".rankings header")).to_contain_text("Face 2 of 3")
    page.get_by_role("button", name="Enrol this face").click()
    expect(page.locator(".group-names bdi").nth(1)).to_have_text("Cy")
    expect(typed).to_have_value("")


def test_each_api_client_has_a_gallery_of_its_own(server, tmp_path):
    first, second = (Client(server.url, analytics_enabled=False) for _ in range(2))
    assert first.predict("A", handle_file(A), api_name="/enrol") == {"A": 1}
    [match] = first.predict(handle_file(TURNED_A), api_name="/identify")
    assert (match["name"], match["accepted"], match["possible"], match["recogniser"]) == ("A", True, False, "learnt")
    [strict] = first.predict(handle_file(TURNED_A), strictness="strict", api_name="/identify")
    assert strict["threshold"] > match["threshold"]
    with pytest.raises(AppError, match="empty"):
        second.predict(handle_file(TURNED_A), api_name="/identify")
    with pytest.raises(AppError, match="not been downloaded"):
        first.predict(handle_file(TURNED_A), method="sface", api_name="/identify")
    with pytest.raises(AppError, match="not a facecore gallery"):
        first.predict(handle_file(TURNED_A), gallery=handle_file(A), api_name="/identify")
    stranger = first.submit("A", handle_file(B), api_name="/enrol")
    assert stranger.result() == {"A": 2}
    updates = stranger.communicator.updates
    logs = [getattr(updates.get_nowait(), "log", None) for _ in range(updates.qsize())]
    assert any("someone other" in log[0] for log in logs if log)
    first.close()
    second.close()


def test_the_page_cannot_enrol_or_delete_a_file_that_was_not_uploaded(server, tmp_path):
    path, session = shutil.copy(A, tmp_path / f"{UPLOAD_PREFIX}1"), {"session_hash": "stranger"}
    events = httpx.get(f"{server.url}config").json()["dependencies"]
    index = next(event["id"] for event in events if "on_upload" in event["api_name"])
    sent = {"is_gallery": False, "files": [{"name": "a.jpg", "size": 1, "upload": str(path)}]}
    httpx.post(
        f"{server.url}gradio_api/queue/join", json={"fn_index": index, "data": [""], "event_data": sent, **session}
    )
    assert "was not uploaded" in httpx.get(f"{server.url}gradio_api/queue/data", params=session, timeout=60).text
    assert path.exists()


def test_a_full_server_refuses_more_and_drops_nobody(example_face):
    galleries = GalleryStore(capacity_bytes=1000)
    galleries.check_room()
    galleries.of("first").enrol("A", example_face("woman"))
    with pytest.raises(FacecoreError, match="no room"):
        galleries.check_room()
    assert len(galleries.of("second")) == 0 and len(galleries.of("first")) == 1


def test_a_folder_names_its_people_as_on_the_command_line(open_gallery, tmp_path):
    page = open_gallery()
    team = {"Team/Sales/C.jpg": EXAMPLES / "5-child.jpg", "Team/Sales/D.jpg": EXAMPLES / "2-man.jpg"}
    for name, photo in {"A/01.jpg": A, "A/02.jpg": TURNED_A, **team}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, tmp_path / name)
    choose(page, "folder", tmp_path / "A")
    expect(page.locator(".people button")).to_have_text(["A2 photos"])
    choose(page, "folder", tmp_path / "Team")
    expect(page.locator(".skipped li")).to_contain_text(["someone other than the person enrolled as Sales"])
    expect(page.locator(".people button")).to_have_text(["A2 photos", "Sales"])
    page.get_by_placeholder("Name (or").fill("A")
    choose(page, "photos", B)
    expect(page.locator("#gallery-report")).to_contain_text("Blend_B.jpg was added to A, but looks like someone else")
