"""The Evaluation tab in a real browser."""

import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from facecore.evaluation.contact import CELL
from facecore.evaluation.results import Figure, record
from facecore.photo import load_photo
from facecore.ui.widgets.batch_upload import UPLOAD_PREFIX
from tests.ui.visitor import open_tab

AWKWARD_NAME = "=1+1 <b>${2*3}{{x}}.jpg"


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return Path(started.value.path())


def test_the_results_file_is_drawn_and_listed(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("FACECORE_RESULTS", str(path := tmp_path / "mine.json"))
    page = open_page()
    open_tab(page, "Evaluation")
    expect(page.locator("#evaluation-text")).to_contain_text("Cannot read the results file mine.json")

    bar = Figure("Turn", 41, 5, most=30, unit="ms", chart="Times", series="facecore", x="Turning")
    line = [Figure("", 10 * x, 5, unit="ms", chart="Growth", series="Age", x=x, x_unit="Faces") for x in (1, 5, 20)]
    record(path, "speed: library", "facecore bench PHOTOS", [bar, *line])
    page.locator("#evaluation-topic").get_by_text("Speed").click()
    times, growth = (page.locator("#evaluation .chart", has_text=title) for title in ("Times", "Growth"))
    expect(times.locator(".vega-embed svg")).to_contain_text("41")
    expect(times).to_contain_text("facecore bench PHOTOS")
    expect(growth.locator(".role-mark.mark-symbol path")).to_have_count(3)

    expect(growth.locator(".conclusion")).to_have_text("From 10 ms (Age, faces: 1) to 200 ms (Age, faces: 20).")

    page.locator("#evaluation-topic").get_by_text("All figures").click()
    page.locator("#evaluation-text summary", has_text="1 figure").click()
    expect(page.locator("#evaluation-text td")).to_have_text(["Turn", "41 ms", "5"])

    monkeypatch.delenv("FACECORE_RESULTS")
    for topic, question in ("Aging", "Does it look the age"), ("Pose", "Does the head turn"):
        page.locator("#evaluation-topic").get_by_text(topic).click()
        expect(lead := page.locator("#evaluation .chart").first).to_contain_text(question)
        expect(lead.locator(".vega-embed svg")).to_contain_text("Ideal")
        expect(lead.locator(".figures img").last).to_be_visible()


@pytest.mark.thorough
def test_a_batch_gives_a_sheet_and_a_blind_study_and_is_deleted(open_page, server, example_paths):
    page, before = open_page(), set(server.cache.rglob("*.*"))
    open_tab(page, "Evaluation")
    open_tab(page, "Judge for yourself")
    photos = {"spare.jpg": example_paths[1], AWKWARD_NAME: example_paths[0], "old.jpg": example_paths[5]}
    files = {"notes.txt": b"words", **{name: path.read_bytes() for name, path in photos.items()}}
    with page.expect_file_chooser() as asked:
        page.locator("#evaluation-chooser button").click()
    asked.value.set_files([{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files.items()])
    expect(page.locator("#evaluation-added li")).to_contain_text("notes.txt: This file is not a picture")
    assert list(server.cache.rglob(f"{UPLOAD_PREFIX}*")) == []

    cards = page.locator("[data-card]")
    for card, age in enumerate((40, 21, 77)):
        cards.nth(card).get_by_label("Age").fill(str(age))
    cards.nth(1).get_by_label("Later photo").select_option(label="3. old.jpg")
    cards.nth(1).get_by_label("Sex").select_option("male")
    page.get_by_role("button", name="Remove 1. spare.jpg").click()
    expect(cards.locator("bdi")).to_have_text([f"1. {AWKWARD_NAME}", "2. old.jpg"])
    for card, age, sex in (cards.first, "21", "male"), (cards.last, "77", "female"):
        expect(card.get_by_label("Age")).to_have_value(age)
        expect(card.get_by_label("Sex")).to_have_value(sex)

    page.get_by_role("button", name="Make the sheet").click()
    expect(page.locator(".sheet img")).to_have_count(2)
    assert load_photo(download(page, "↓ Sheet")).shape[1] == 6 * CELL.side_px

    open_tab(page, "User studies")
    page.get_by_label("How like a real later photo").check()
    page.get_by_role("button", name="Start the study").click()
    stage = page.locator("#evaluation-study")
    for number, grade in enumerate("274", 1):
        expect(stage).to_contain_text(f"Trial {number} of 3")
        expect(stage.locator("img").last).to_have_js_property("naturalWidth", 448)
        assert not re.search(r"\b(full|guided|ages)\b", stage.locator(".trial").inner_html(), re.IGNORECASE)
        stage.locator(f"[data-value='{grade}']").click()
    expect(stage).to_contain_text("Your answers to 3 trials")
    rows = list(csv.DictReader(download(page, "↓ CSV").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["photo"], row["age"], row["target_age"], row["grade"]) for row in rows] == [
        (f"'{AWKWARD_NAME}", "21.0", "77.0", grade) for grade in "274"
    ]
    for row in rows:
        expect(stage.locator("tr", has_text=row["method"])).to_contain_text(f"{row['grade']}.0")

    page.get_by_label("Which is best").check()
    page.get_by_role("button", name="Start the study").click()
    expect(stage.locator(".trial")).to_be_focused()
    stage.locator("[data-value='2']").click()
    expect(stage).to_contain_text("Trial 2 of 2")
    expect(stage.locator(".trial")).to_be_focused()
    cards.nth(0).get_by_label("Later photo").select_option(label="None")
    page.get_by_label("How like a real later photo").check()
    page.get_by_role("button", name="Start the study").click()
    expect(stage.get_by_role("alert")).to_contain_text("Add a real later photo")
    stage.get_by_role("button", name="Finish now").click()
    expect(stage).to_contain_text("Your answers to 1 trial")
    both = list(csv.DictReader(download(page, "↓ CSV").read_text(encoding="utf-8-sig").splitlines()))
    assert both[:3] == rows and [(row["run"], row["chosen"]) for row in both[3:]] == [("2", c) for c in "010"]

    page.get_by_role("button", name="Delete my photos").click()
    expect(page.locator("#notice")).to_be_visible()
    assert set(server.cache.rglob("*.*")) <= before
