"""The Age tab's folding panels in a real browser."""

import base64

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import facecore
from facecore.photo import load_alpha, load_photo
from facecore.ui.age.protect import view_of
from facecore.video.clip import Clip
from tests.ui.explorer import LEFT_CHEEK, RIGHT_CHEEK, Explorer
from tests.ui.visitor import as_jpeg, encode, face_in, open_panel
from tests.waiting import until

WALL = encode(np.full((200, 200, 3), 128, np.uint8))


@pytest.mark.thorough
def test_parents_and_more_photos_steer_the_result_and_a_bad_one_loses_nothing(start, photos, server):
    visitor, child = start("child")
    page, (man, woman) = visitor.page, (face_in(photos["two-people"], index) for index in (0, 1))
    assert (man.sex, woman.sex) == ("male", "female")
    open_panel(visitor.page, "Parents")
    visitor.put("mother", photos["two-people"])
    expect(page.locator("#mother-note")).to_contain_text("2 faces")
    visitor.press("Pick them from one family photo")
    visitor.sees(child, 70, father=man, mother=woman, frame="portrait")
    ratios = facecore.age_study(child, 70, father=man, mother=woman).parent_ratios
    expect(page.locator("#age-ratios b")).to_have_text([f"{ratios[parent]:.2f}" for parent in ("father", "mother")])

    visitor.box("Mother's age").fill("50")
    visitor.box("Influence").fill("1")
    page.get_by_role("radio", name="Extend the training patterns").check()
    open_panel(visitor.page, "More photos")
    visitor.put("other1", photos["young-man"])
    visitor.put("other2", WALL)
    visitor.put("father", WALL)
    expect(page.locator("#father-note").get_by_role("alert")).to_contain_text("Father's photo: No face")
    expect(page.locator("#other2-note").get_by_role("alert")).to_contain_text("Extra photo 2: No face")
    expect(page.locator("#other3-photo")).to_be_visible()
    kept = {"mother": woman.replace(age=50), "influence": 1, "parents_mode": "training", "frame": "portrait"}
    visitor.sees(child, 70, others=[face_in(photos["young-man"])], **kept)
    assert len(server.photo_cache) >= 5
    page.locator("#other2-photo").get_by_role("button", name="Remove Image").click()
    expect(page.locator("#other2-note")).not_to_contain_text("No face")
    expect(page.locator("#age-others").get_by_role("textbox")).to_have_count(0)
    visitor.upload(photos["woman"])
    expect(page.locator("#age-guidance")).to_contain_text("not used")
    visitor.press("Pick them from one family photo")
    expect(page.get_by_text("First add a photo with several faces")).to_be_visible()
    page.close()
    until(lambda: len(server.photo_cache) == 0)


@pytest.mark.thorough
def test_strokes_crease_the_skin_follow_the_age_and_go_by_undo_erase_or_a_new_face(start, photos):
    visitor, face = start("woman")
    open_panel(visitor.page, "Draw wrinkles")
    left, right = (visitor.on_pad(face, 70, line) for line in (LEFT_CHEEK, RIGHT_CHEEK))
    visitor.draw("Wrinkle", left)
    visitor.sees_change_only_at(face, 70, LEFT_CHEEK)
    visitor.draw("Wrinkle", right)
    visitor.sees_change_only_at(face, 70, LEFT_CHEEK, RIGHT_CHEEK)
    visitor.draw("Erase", left)
    visitor.sees_change_only_at(face, 70, RIGHT_CHEEK)
    for _ in range(2):
        visitor.press("Undo")
    visitor.sees_change_only_at(face, 70, LEFT_CHEEK)
    visitor.box("Target age").fill("55")
    visitor.sees_change_only_at(face, 55, LEFT_CHEEK)
    visitor.press("Clear")
    visitor.sees(face, 55)
    visitor.press("Undo")
    visitor.sees_change_only_at(face, 55, LEFT_CHEEK)
    visitor.upload(photos["man"])
    visitor.sees(face_in(photos["man"]), 55)


@pytest.mark.thorough
def test_a_brushed_area_stays_in_every_view_of_its_photo_until_erased_cleared_or_replaced(start, photos):
    visitor, _ = start("two-people")
    page, faces = visitor.page, [face_in(photos["two-people"], index) for index in (0, 1)]
    before = as_jpeg(faces[0].photo)

    def brush(name, face):
        view = view_of(face, facecore.age_study(face, 70))
        points = (face.landmarks[LEFT_CHEEK, :2] - (view.left, view.top)) / (view.right - view.left)
        visitor.draw(name, visitor.on_screen("protect", points))

    def kept(picture, face):
        x, y = np.rint(face.landmarks[LEFT_CHEEK[1], :2]).astype(int)
        return np.array_equal(picture[y - 4 : y + 5, x - 4 : x + 5], before[y - 4 : y + 5, x - 4 : x + 5])

    def downloaded():
        return load_photo(visitor.download().path())

    visitor.box("Target age").fill("70")
    open_panel(page, "Protect an area")
    visitor.box("Brush size").fill("12")
    visitor.sees(faces[0], 70)
    brush("Protect", faces[0])
    visitor.until(lambda: kept(downloaded(), faces[0]))
    visitor.box("Brush size").fill("20")
    brush("Erase", faces[0])
    visitor.until(lambda: not kept(downloaded(), faces[0]))
    visitor.sees(faces[0], 70)
    visitor.press("Undo")

    page.locator("#age-face").get_by_role("radio", name="2").check()
    expect(visitor.caption).to_contain_text(f"Age {faces[1].age:.0f} on the left")
    open_panel(page, "Everyone in the photo")
    visitor.press("Age everyone")
    expect(page.locator("#age-everyone img")).to_be_visible()
    everyone = load_photo(visitor.saved("↓ Group photo"))
    assert [kept(everyone, face) for face in faces] == [True, False]
    visitor.press("Clear")
    expect(page.locator("#age-everyone img")).to_have_count(0)

    visitor.press("Undo")
    visitor.press("Protect an area")  # a closed panel must drop its strokes too
    visitor.upload(photos["two-people"], "again.png")
    visitor.sees(faces[0], 70)


def test_a_finger_smooths_without_scrolling_the_page(start):
    visitor, face = start("man", viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    page, plain = visitor.page, visitor.result()
    open_panel(visitor.page, "Draw wrinkles")
    page.get_by_role("radio", name="Smooth").check()
    first, *rest = visitor.on_pad(face, 70, [108, 151, 337, 9])
    pad = page.locator("#sketch-pad canvas")
    place, screen = pad.bounding_box(), page.context.new_cdp_session(page)
    for kind, points in [("touchStart", [first]), *(("touchMove", [point]) for point in rest), ("touchEnd", [])]:
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})
    x, y = np.rint(facecore.age_study(face, 70).landmarks[151, :2]).astype(int)

    def roughness(picture):
        return np.abs(np.diff(picture[y - 6 : y + 7, x - 12 : x + 13].astype(int), axis=0)).mean()

    visitor.until(lambda: roughness(visitor.result()) < 0.75 * roughness(plain))
    expect(page.locator("#age-result")).to_be_in_viewport(ratio=0.9)
    assert pad.bounding_box()["y"] == pytest.approx(place["y"], abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.thorough
def test_the_timeline_and_the_group_are_made_on_request_and_never_left_stale(start, photos):
    visitor, face = start("two-people")
    page = visitor.page
    open_panel(visitor.page, "Timeline")
    for label, age in (("Last age", "60"), ("First age", "40")):
        visitor.box(label).fill(age)
        expect(page.get_by_label(f"range slider for {label}")).to_have_value(age)
    visitor.press("Make the timeline")
    expect(page.locator("#age-decades figcaption")).to_have_text(["40", "50", "60"])
    life = facecore.timeline(face, 40, 60)
    np.testing.assert_array_equal(load_photo(visitor.saved("↓ Strip")), as_jpeg(life.strip()))
    for name, format in (("↓ WebP", "WEBP"), ("↓ GIF", "GIF")):
        with Image.open(visitor.saved(name)) as animation:
            assert animation.format == format and animation.n_frames > 20
    assert Clip.open(visitor.saved("↓ MP4")).frame_count == len(life.frames())

    open_panel(visitor.page, "Everyone in the photo")
    visitor.press("Age everyone")
    expect(page.locator("#age-everyone img")).to_be_visible()
    everyone = facecore.reage_group(facecore.find_faces(photos["two-people"]), 30)
    np.testing.assert_array_equal(load_photo(visitor.saved("↓ Group photo")), as_jpeg(everyone))
    visitor.box("Target age").fill("80")
    expect(visitor.caption).to_contain_text("80 on the right")
    expect(page.locator("#age-animation img")).to_be_visible()
    visitor.box("Last age").fill("70")
    expect(page.locator("#age-animation img, #age-decades img")).to_have_count(0)
    expect(page.get_by_role("button", name="↓ Strip")).to_be_disabled()
    expect(page.locator("#age-everyone img")).to_be_visible()
    visitor.box("Age in the photo").fill("35")
    expect(page.locator("#age-everyone img")).to_have_count(0)


@pytest.mark.thorough
def test_the_methods_are_measured_against_a_real_photo_and_the_stages_are_shown(start, photos):
    visitor, face = start("woman")
    page = visitor.page
    open_panel(visitor.page, "Compare the methods")
    expect(page.locator("#age-methods figcaption")).to_have_text(["Input", "AGES", "Guided", "Full"])
    visitor.put("real", photos["older-woman"])
    visitor.box("Target age").fill("60")
    wanted = facecore.compare(face, 60, real=face_in(photos["older-woman"]))
    expect(page.locator("#age-methods")).to_contain_text("At age 60. Point error")
    expect(page.locator("#age-methods figcaption")).to_have_text(wanted.captions())
    for index, image in enumerate(page.locator("#age-methods img").all()):
        shown = load_photo(base64.b64decode(image.get_attribute("src").partition(",")[2])).astype(int)
        assert np.argmin([np.abs(shown - picture).mean() for picture in wanted.pictures.values()]) == index
    open_panel(visitor.page, "How it was made")
    expect(page.locator("#age-stages figcaption")).to_have_text(list(facecore.age_study(face, 60).stages))


@pytest.mark.thorough
def test_a_transparent_photo_stays_so_in_every_download_of_it(open_page, cut_out_child):
    visitor, face = Explorer(open_page()), face_in(cut_out_child)
    visitor.upload(cut_out_child)
    visitor.page.get_by_role("radio", name="Whole photo").check()
    visitor.sees(face, 70)
    download, wanted = visitor.download(), facecore.age_study(face, 70).moved(load_alpha(cut_out_child))
    assert download.suggested_filename.endswith("-age70.png")
    np.testing.assert_array_equal(load_alpha(download.path().read_bytes()), wanted)
    open_panel(visitor.page, "Everyone in the photo")
    visitor.press("Age everyone")
    expect(visitor.page.locator("#age-everyone img")).to_be_visible()
    assert load_alpha(visitor.saved("↓ Group photo").read_bytes())[0, 0] == 0
    visitor.press("Send to Pose")
    assert load_alpha(visitor.saved("↓ Picture").read_bytes())[0, 0] == 0
