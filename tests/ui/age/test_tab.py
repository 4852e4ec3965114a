"""The Age tab in a real browser. Pictures that come back are compared with what the library makes."""

import base64

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

import facecore
from facecore.marks import ALTERED_NOTE
from facecore.photo import load_photo
from facecore.server import photo_cache
from facecore.server.limits import UPLOAD_BYTES
from facecore.server.result_files import SCREEN_PX
from facecore.ui.age.tab import first_target
from tests.ui.visitor import Visitor, as_jpeg, centre, encode, face_in, open_panel
from tests.ui.wire import Wire


@pytest.fixture
def visitor(open_page):
    return Visitor(open_page())


@pytest.fixture
def started(visitor, astronaut):
    """A visitor who has added the astronaut and sees her first result."""
    visitor.upload(encode(astronaut))
    expect(visitor.results).to_have_count(2)
    return visitor


def target_of(visitor):
    expect(visitor.results).to_have_count(2)
    return int(visitor.box("Target age").input_value())


def test_one_click_on_an_example_gives_a_visibly_different_age(visitor, example_paths):
    visitor.sees_no_result()
    examples = visitor.page.locator("#age-examples button")
    expect(examples).to_have_count(len(example_paths))
    examples.first.click()
    face, target = face_in(min(example_paths)), target_of(visitor)
    visitor.sees(face, target)
    assert abs(target - face.age) >= 20
    assert not np.array_equal(*(visitor.fetch(image) for image in visitor.results.all()))
    expect(visitor.page.get_by_role("radio", name=face.sex.title(), exact=True)).to_be_checked()


def test_every_control_steers_the_picture_and_the_download(started, astronaut):
    face = face_in(astronaut).replace(age=25, sex="male")
    started.box("Age in the photo").fill("25")
    started.page.get_by_role("radio", name="Male", exact=True).check()
    started.box("Target age").fill("80")
    started.sees(face, 80)
    open_panel(started.page, "Hair, wrinkles and method")
    options = {}
    for label, option, value in [
        ("Grey hair", "grey_hair", 0),
        ("Wrinkles", "wrinkles", 1.5),
        ("Variation", "variation", 7),
    ]:
        started.box(label).fill(str(value))
        options[option] = value
        started.sees(face, 80, **options)
    started.page.get_by_label("Set the hairline myself").check()
    started.box("Hairline").fill("0.8")
    started.sees(face, 80, hairline=0.8, **options)
    started.page.get_by_label("Set the hair colour myself").check()
    started.page.locator(".colour .dialog-button").click()
    started.page.locator(".colour").get_by_role("textbox").fill("mousy")
    started.page.keyboard.press("Tab")
    expect(started.caption).to_contain_text("hair colour must be")
    for switch in ("hair colour", "hairline"):
        started.page.get_by_label(f"Set the {switch} myself").uncheck()
    started.sees(face, 80, **options)
    started.page.get_by_role("radio", name="AGES baseline").check()
    started.sees(face, 80, method="ages", **options)
    wanted = as_jpeg(facecore.reage(face, 80, method="ages", **options))
    np.testing.assert_array_equal(load_photo(started.download().path()), wanted)


def test_the_last_of_many_quick_moves_wins_and_half_typed_numbers_are_harmless(started, astronaut):
    started.box("Target age").fill("")
    started.box("Target age").press_sequentially("10")
    started.sees(face_in(astronaut), 10)
    expect(started.caption).to_contain_text("portrait")
    for _ in range(40):
        started.page.get_by_label("range slider for Target age").press("ArrowRight")
    started.sees(face_in(astronaut), 50)
    expect(started.page.locator(".toast-body")).to_have_count(0)


def test_a_large_sideways_photo_is_small_on_the_page_and_whole_in_the_download(visitor, astronaut):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "A. Photographer"
    upright = np.asarray(Image.fromarray(astronaut[:, 64:448]).resize((3000, 4000)))
    data = encode(np.rot90(upright), "JPEG", exif=exif)
    visitor.upload(data, "祖母 1.JPG", "image/jpeg")
    face, target = face_in(data), target_of(visitor)
    visitor.sees(face, target)
    assert max(visitor.fetch(visitor.results.last).shape) == SCREEN_PX
    download = visitor.download()
    assert download.suggested_filename == f"祖母 1-age{target}.jpg"
    with Image.open(download.path()) as saved:
        assert saved.size == (3000, 4000)
        assert dict(saved.getexif()) == {
            ExifTags.Base.Software: "facecore",
            ExifTags.Base.ImageDescription: ALTERED_NOTE,
        }


@pytest.mark.parametrize(("format", "name"), [("HEIF", "IMG_1.HEIC"), ("TIFF", "scan")])
def test_files_that_browsers_cannot_show_or_name_still_get_a_preview(visitor, astronaut, format, name):
    data = encode(astronaut, format)
    visitor.upload(data, name, "application/octet-stream")
    visitor.sees(face_in(data), target_of(visitor))
    visitor.until(lambda: visitor.preview.evaluate("image => image.naturalWidth") == astronaut.shape[1])


def test_a_pasted_photo_replaces_the_last(started, example_paths):
    path = min(example_paths)
    started.page.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], "image.jpg"));
            document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        base64.b64encode(path.read_bytes()).decode(),
    )
    started.box("Target age").fill("90")
    started.sees(face_in(path), 90)


def test_a_webcam_shot_is_aged(visitor):
    slot = visitor.page.locator("#age-photo")
    slot.get_by_label("Capture from camera").click()
    slot.get_by_text("Click to Access Webcam").click()
    visitor.until(lambda: slot.locator("video").evaluate("video => video.currentTime > 0"))
    slot.get_by_label("capture photo").click()
    expect(visitor.results).to_have_count(2)
    assert not np.array_equal(*(visitor.fetch(image) for image in visitor.results.all()))


def test_a_face_in_a_group_is_picked_by_click_or_by_number(visitor, pair):
    first, second = face_in(pair, 0), face_in(pair, 1)
    visitor.box("Target age").fill("90")
    visitor.upload(encode(pair))
    expect(visitor.note).to_contain_text("2 faces")
    visitor.sees(first, 90)
    visitor.click_photo(centre(second), pair.shape)
    visitor.sees(second, 90)
    visitor.page.locator("#age-face").get_by_role("radio", name="1").check()
    visitor.sees(first, 90)


def test_a_missed_face_is_found_by_a_click_even_in_a_tiny_photo(visitor, astronaut, monkeypatch):
    monkeypatch.setattr(photo_cache, "find_faces", lambda photo: [])
    tiny = np.asarray(Image.fromarray(astronaut).resize((192, 192)))
    visitor.upload(encode(tiny))
    expect(visitor.note).to_contain_text("click on it")
    visitor.sees_no_result()
    visitor.click_photo(centre(face_in(tiny)), tiny.shape)
    expect(visitor.results).to_have_count(2)
    expect(visitor.note).to_contain_text("Face found")


def test_a_bad_photo_names_its_fault_and_leaves_no_old_result(started, astronaut):
    good = encode(astronaut)
    for data, cause in [
        (b"Dear diary", "not a picture"),
        (good[:5000], "cut short"),
        (b"", "empty"),
        (encode(np.full((300, 300, 3), 128, np.uint8)), "No face found"),
    ]:
        started.upload(data)
        expect(started.note.get_by_role("alert")).to_contain_text(cause)
        started.sees_no_result()
        expect(started.box("Age in the photo")).to_be_hidden()
        started.upload(good)
        expect(started.results).to_have_count(2)
        expect(started.note.get_by_role("alert")).to_have_count(0)


def test_a_file_over_the_limit_is_not_even_sent(started, server, tmp_path):
    (tmp_path / "huge.png").write_bytes(bytes(UPLOAD_BYTES + 1))
    started.page.set_input_files("#age-photo input[type=file]", tmp_path / "huge.png")
    expect(started.page.get_by_text("maximum allowed size of 100").first).to_be_visible()
    started.sees_no_result()
    assert not list(server.cache.rglob("huge.png"))


def test_visitors_keep_their_own_photos_until_they_clear_them_or_leave(open_page, server, astronaut, example_paths):
    one, other = Visitor(open_page()), Visitor(open_page())
    one.until(lambda: len(server.photo_cache) == 0)
    one.upload(encode(astronaut))
    other.upload(min(example_paths).read_bytes())
    one.sees(face_in(astronaut), target_of(one))
    other.sees(face_in(min(example_paths)), target_of(other))
    assert len(server.photo_cache) == 2
    other.page.close()
    one.until(lambda: len(server.photo_cache) == 1)
    one.page.get_by_label("Remove Image").click()
    one.sees_no_result()
    one.until(lambda: len(server.photo_cache) == 0)


def test_on_a_phone_the_result_and_its_slider_share_the_screen(open_page):
    phone = Visitor(open_page(viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True))
    phone.page.locator("#age-examples button").first.tap()
    expect(phone.results.nth(1)).not_to_have_js_property("naturalWidth", 0)
    picture, slider = (
        phone.results.last.bounding_box(),
        phone.page.get_by_label("range slider for Target age").bounding_box(),
    )
    assert picture["width"] > 320
    assert 0 < slider["y"] - picture["y"] < 600
    assert phone.page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(("age", "current", "target"), [(25, 70, 70), (62, 70, 30), (35, 30, 70), (40, 10, 10)])
def test_the_target_moves_only_when_it_is_too_near_to_see(age, current, target):
    assert first_target(age, current) == target


def test_a_new_face_sends_back_no_target_that_could_undo_a_newer_one(server, example_paths):
    visitor = Wire(server.url)
    visitor.add_photo("age", visitor.upload(min(example_paths).read_bytes()))
    visitor.values[target := visitor.part("Target age")] = "typed while the event ran"
    visitor.fire(visitor.event("on_face"), None, 25, "female", 70)
    assert visitor.values[target] == "typed while the event ran"
    visitor.add_photo("age", visitor.upload(min(example_paths).read_bytes()))
    visitor.fire(visitor.event("on_face"), None, 65, "female", 70)
    assert visitor.values[target] == first_target(65, 70) != 70
