"""A child who is made an adult: the frame, the guess at their sex, and six futures to pick from."""

import numpy as np
import pytest
from playwright.sync_api import expect

import facecore
from facecore.aging.outputs.framing import aligned
from facecore.photo import load_photo
from facecore.server.result_files import data_url
from facecore.ui.age.panel import frame_for
from facecore.ui.age.variations import THUMBNAIL
from tests.ui.visitor import as_jpeg, open_panel


@pytest.mark.parametrize(
    ("chosen", "age", "target", "frame"),
    [
        (None, 12, 18, "portrait"),
        (None, 13, 18, "photo"),
        (None, 12, 17, "photo"),
        ("photo", 5, 30, "photo"),
        ("portrait", 40, 70, "portrait"),
    ],
)
def test_the_frame_follows_the_ages_unless_one_was_chosen(chosen, age, target, frame):
    assert frame_for(chosen, age, target) == frame


def test_a_grown_child_opens_as_a_portrait_whose_sex_future_and_frame_each_take_one_click(start):
    visitor, child = start("child")
    page, guess = visitor.page, visitor.page.locator("#age-sex-guess")
    visitor.sees(child, 70, frame="portrait")
    expect(page.get_by_role("radio", name="Head and shoulders")).to_be_checked()
    expect(guess).to_contain_text("can only guess")
    guess.get_by_role("button").click()
    child = child.replace(sex="male" if child.sex == "female" else "female")
    visitor.sees(child, 70, frame="portrait")
    expect(page.get_by_role("radio", name=child.sex.title(), exact=True)).to_be_checked()

    open_panel(page, "Six variations")
    tiles = page.locator("#age-variations img")
    expect(tiles).to_have_count(6)
    page.get_by_role("radio", name="Future 2").click()
    page.keyboard.press("ArrowRight")
    visitor.sees(child, 70, frame="portrait", variation=3)
    wanted = facecore.reage(child, 70, frame="portrait", variation=3)
    np.testing.assert_array_equal(load_photo(visitor.download().path()), as_jpeg(wanted))

    page.get_by_role("radio", name="Whole photo").check()
    visitor.box("Target age").fill("30")
    visitor.sees(child, 30, variation=3)
    future = data_url(aligned(facecore.age_study(child, 30, variation=5), child, THUMBNAIL))
    assert tiles.evaluate_all("(all) => all.slice(5).map((image) => image.src)") in ([], [future])
    expect(tiles.last).to_have_attribute("src", future)
    expect(page.get_by_role("radio", name="Future 3")).to_be_checked()
    visitor.box("Target age").fill("17")
    expect(guess).to_be_hidden()
