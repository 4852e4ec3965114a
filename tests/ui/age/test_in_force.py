"""What the Age tab shows is what is in force: for each face, after each change, and whichever answer comes last."""

import threading

import numpy as np
import pytest
from playwright.sync_api import expect

import facecore
from facecore.photo import load_photo
from facecore.server.answer_order import AnswerOrder
from facecore.ui.age.parents import likely_parents
from facecore.ui.pose.tab import PoseTab
from tests.server.visits import is_idle
from tests.ui.explorer import LEFT_CHEEK, Explorer
from tests.ui.visitor import as_jpeg, face_in, open_panel, open_tab


@pytest.mark.thorough
def test_each_face_of_a_group_keeps_its_corrections_strokes_and_target(start, photos):
    visitor, first = start("two-people")
    page, second = visitor.page, face_in(photos["two-people"], 1)
    cards, first = page.locator("#age-members fieldset"), first.replace(age=40, sex="female")

    def choose(number, face):
        page.locator("#age-face").get_by_role("radio", name=number).check()
        expect(visitor.caption).to_contain_text(f"Age {face.age:.0f} on the left")

    def everyone():
        expect(page.locator("#age-everyone img")).to_have_count(0)
        expect(page.get_by_role("button", name="↓ Group photo")).to_be_disabled()
        visitor.press("Age everyone")
        expect(page.locator("#age-everyone img")).to_be_visible()
        return load_photo(visitor.saved("↓ Group photo"))

    visitor.box("Age in the photo").fill("40")
    page.get_by_role("radio", name="Female").check()
    open_panel(page, "Draw wrinkles")
    visitor.draw("Wrinkle", visitor.on_pad(first, 70, LEFT_CHEEK))
    expect(page.locator("#age-guidance")).to_contain_text("Sketch")
    choose("2", second)
    expect(page.locator("#age-guidance")).not_to_contain_text("Sketch")
    open_panel(page, "Everyone in the photo")
    expect(cards.first).to_contain_text("1. Female, 40")
    cards.last.get_by_role("checkbox").uncheck()
    sketched = everyone()
    choose("1", first)
    expect(page.locator("#age-guidance")).to_contain_text("Sketch")
    np.testing.assert_array_equal(sketched, load_photo(visitor.download().path()))  # 40 and 30 years is the target

    visitor.press("Clear")
    cards.last.get_by_role("checkbox").check()
    cards.last.get_by_label("Target").fill("80")
    for years in 30, 10:
        visitor.box("Years").fill(str(years))
        wanted = facecore.reage_group([first, second], years, targets={second: 80})
        np.testing.assert_array_equal(everyone(), as_jpeg(wanted))


def test_a_parent_is_named_beside_the_result_and_guides_the_next_person_only_if_asked(start, photos):
    visitor, child = start("child")
    page, father, woman = visitor.page, face_in(photos["man"]), face_in(photos["older-woman"])
    open_panel(page, "Parents")
    visitor.put("father", photos["man"])
    visitor.sees(child, 70, father=father, frame="portrait")
    open_panel(page, "Parents")
    expect(page.locator("#age-guidance")).to_contain_text("Guided by: Father's photo")
    visitor.upload(photos["older-woman"])
    visitor.sees(woman, 30)
    expect(visitor.caption).to_contain_text("The target was moved from 70")
    expect(page.locator("#age-guidance")).to_contain_text("not used: Father's photo")
    visitor.press("Use for this face too")
    visitor.sees(woman, 30, father=father)


def test_no_child_is_picked_as_a_parent(photos):
    man, woman = (face_in(photos["two-people"], index) for index in (0, 1))
    baby, stranger = woman.replace(age=1), face_in(photos["child"])
    assert likely_parents([man, baby], baby) == likely_parents([man, baby], stranger) == {"father": man}
    for faces, child in ([man, baby], man), ([man.replace(age=woman.age + 3), woman], woman):
        with pytest.raises(facecore.FacecoreError, match="old enough"):
            likely_parents(faces, child)


def test_the_last_example_wins_and_a_late_turn_does_not_show_the_last_person(open_page, server, photos, monkeypatch):
    def late(*arguments):
        made = on_download(*arguments)
        is_made.set()
        may_answer.wait()
        return made

    on_download, is_made, may_answer = PoseTab._on_download, threading.Event(), threading.Event()
    monkeypatch.setattr(PoseTab, "_on_download", late)
    visitor = Explorer(page := open_page())
    page.locator("#age-examples button").evaluate_all("(all) => [0, 5, 2, 1].forEach((index) => all[index].click())")
    visitor.sees(face_in(photos["man"]), 70)

    open_tab(page, "Pose")
    visitor.press("Use the photo from the Age tab")
    expect(picture := page.locator("#pose-result img")).to_be_visible()
    first = picture.get_attribute("src")
    try:
        visitor.press("Play a turn")
        visitor.until(is_made.is_set)
        page.locator("#pose-examples button").first.click()
        expect(picture).not_to_have_attribute("src", first)
        second = picture.get_attribute("src")
    finally:
        may_answer.set()
    visitor.until(lambda: is_idle(server))
    visitor.saved("↓ Picture")  # its answer comes after the late one
    assert picture.get_attribute("src") == second


def test_a_late_answer_keeps_only_what_no_newer_one_has_drawn():
    order = AnswerOrder()
    assert order.let_in(2, {"picture": "new"}, is_final=False) == {"picture": "new"}
    assert order.let_in(1, {"picture": "old", "sheet": "old"}, is_final=False) == {"sheet": "old"}
    assert order.let_in(1, {"picture": "as it stands"}, is_final=True) == {"picture": "as it stands"}


def test_the_first_screen_shows_a_result_and_works_by_keyboard(open_page, photos):
    visitor = Explorer(page := open_page(color_scheme="dark"))
    expect(page.locator("#age-sample figcaption").last).to_have_text("Aged to 70")
    page.get_by_role("button", name="Example: woman").first.press("Enter")
    visitor.sees(face := face_in(photos["woman"]), 70)
    expect(page.locator("#age-sample")).to_be_hidden()
    assert np.max(load_photo(page.locator("#age-result").screenshot())[200, 10]) < 40  # beside the picture
    divider = page.get_by_role("slider", name="Divider")
    divider.press("End")
    expect(divider).to_have_attribute("aria-valuenow", "100")
    divider.press("ArrowLeft")
    expect(divider).to_have_attribute("aria-valuenow", "95")
    open_panel(page, "Draw wrinkles")
    visitor.draw("Wrinkle", visitor.on_pad(face, 70, LEFT_CHEEK))
    cheek = 100 * face.landmarks[LEFT_CHEEK, 0].min() / face.photo.shape[1]
    visitor.until(lambda: float(divider.get_attribute("aria-valuenow")) < cheek)
