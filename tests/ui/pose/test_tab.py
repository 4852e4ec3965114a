"""The Pose tab in a real browser, and its endpoint."""

import io
import zipfile

import cv2
import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image
from playwright.sync_api import expect

import facecore
from facecore.geometry.filters import resized
from facecore.photo import load_photo
from facecore.pose.exports import TurnRequest
from facecore.pose.refit import fitted
from facecore.pose.views import view
from facecore.server.result_files import close_up
from facecore.ui.pose.angles import starting_angles
from facecore.ui.pose.tab import PAGE_PX
from tests.ui.visitor import Visitor, open_panel, open_tab


def upload(page, slot, picture):
    Image.fromarray(picture).save(buffer := io.BytesIO(), "PNG")
    file = {"name": "photo.png", "mimeType": "image/png", "buffer": buffer.getvalue()}
    page.set_input_files(f"#{slot}-photo input[type=file]", file)


def shown(page):
    return page.request.get(page.locator("#pose-result img").get_attribute("src")).body()


def wait_to_see(page, wanted, within=6):
    """Wait until no part of the result differs from a picture by more than JPEG explains."""

    def is_shown():
        picture = load_photo(shown(page))
        return picture.shape == wanted.shape and cv2.blur(cv2.absdiff(picture, wanted), (15, 15)).max() < within

    Visitor(page).until(is_shown)


@pytest.fixture
def page(open_page):
    page = open_page()
    open_tab(page, "Pose")
    return page


def on_stage(face, yaw, pitch):
    return view(face, yaw, pitch, frame="photo").picture


def test_the_head_starts_turned_in_its_photo_and_can_be_dragged_or_brought_to_the_front(page, example_face):
    face = facecore.find_faces(photo := on_stage(example_face("man"), -25, 12))[0]
    upload(page, "pose", photo)
    yaw, pitch = round(face.yaw + 20), round(face.pitch)
    wait_to_see(page, on_stage(face, yaw, pitch))
    expect(page.get_by_label("number input for Yaw")).to_have_value(str(yaw))
    expect(caption := page.locator("#pose-caption")).to_contain_text(
        f"The photo faces {20 - yaw}° left and {pitch}° up"
    )

    page.get_by_role("button", name="Face the front").click()
    expect(caption).to_contain_text("Facing the front")
    wait_to_see(page, on_stage(face, 0, 0))

    stage = page.locator("#pose-result").bounding_box()
    x, y = stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - stage["height"] / 4, y + stage["height"] / 24, steps=3)
    page.mouse.up()
    expect(caption).to_contain_text("Facing 30° left and 5° down")
    wait_to_see(page, on_stage(face, -30, -5))

    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator("#pose-sheet figcaption").last).to_have_text("67.5° right (rough)")
    widths = page.locator("#pose-sheet img").evaluate_all("(all) => all.map((image) => image.clientWidth)")
    assert len(widths) == 7 and min(widths) > 130


def test_sliders_options_and_downloads(page, example_paths):
    face = facecore.find_faces(example_paths[0])[0]
    page.get_by_label("number input for Yaw").fill("-60")
    page.get_by_label("number input for Pitch").fill("10")
    page.locator("#pose-examples img").first.click()
    wait_to_see(page, on_stage(face, -60, 10))
    expect(page.locator("#pose-caution")).to_contain_text("looks stretched")

    files = {}
    for label in ("Picture", "Zip of 7", "3-D model"):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    assert load_photo(files["1-woman-yaw-60-pitch10.jpg"]).shape == face.photo.shape
    assert len(zipfile.ZipFile(io.BytesIO(files["1-woman-views-pitch10.zip"])).namelist()) == 8
    assert files["1-woman-head.glb"].startswith(b"glTF")

    page.get_by_label("Portrait", exact=True).click()
    wait_to_see(page, view(face, -60, 10, size=PAGE_PX).picture)
    open_panel(page, "Overlay and method")
    for label in ("Show the landmarks", "The paper's: face only", "The paper's: appearance model"):
        page.get_by_label(label).click()
    wait_to_see(
        page, TurnRequest(fitted(face, "aam"), method="paper", mesh=True, size=PAGE_PX).pictures([-60])[0], within=9
    )
    page.get_by_role("button", name="Play a turn").click()
    expect(page.locator("#pose-caption")).to_contain_text("Turning")
    assert Image.open(io.BytesIO(shown(page))).n_frames > 40


def test_a_face_turned_too_far_is_explained(page, example_face):
    upload(page, "pose", facecore.turn(example_face("man"), 35))
    expect(page.locator("#pose-result img")).to_be_visible()
    open_panel(page, "Overlay and method")
    page.get_by_label("The paper's: face only").click()
    expect(page.locator("#pose-caption")).to_contain_text("turned too far")
    expect(page.locator("#pose-result img, #pose-sheet img")).to_have_count(0)
    expect(page.get_by_role("button", name="Play a turn")).to_be_disabled()


def test_the_chosen_face_of_a_group_is_sent_aged(open_page, pair):
    page = open_page()
    upload(page, "age", pair)
    result = page.locator("#age-result img").first
    expect(result).to_be_visible()
    first_face = result.get_attribute("src")
    page.locator("#age-face").get_by_label("2").click()
    expect(result).not_to_have_attribute("src", first_face)  # the two faces are of one age, so their captions agree
    expect(result).to_be_visible()
    chosen = facecore.find_faces(pair)[1]
    expect(page.locator("#age-caption")).to_contain_text(f"Age {chosen.age:.0f} on the left, 70")
    page.get_by_role("button", name="Send to Pose").click()
    expect(page.locator("#pose-face").get_by_label("2")).to_be_checked()
    aged = facecore.find_faces(facecore.reage(chosen, 70))[1]
    result = load_photo(shown(page))
    part = close_up(pair.shape, aged.box).slices
    turned = (resized(on_stage(f, *starting_angles(aged))[part], result.shape) for f in (aged, chosen))
    to_aged, to_young = (cv2.absdiff(result, picture).mean() for picture in turned)
    assert to_aged < to_young


def test_the_endpoint_turns_a_head_and_refuses_a_wild_angle(server, example_paths):
    client, photo = Client(server.url, verbose=False, analytics_enabled=False), handle_file(example_paths[1])
    wanted = facecore.turn(facecore.find_faces(example_paths[1])[0], -30)
    assert np.mean(cv2.absdiff(load_photo(client.predict(photo, -30, api_name="/turn")), wanted)) < 1.5
    whole = client.predict(photo, 20, 5, frame="photo", api_name="/turn")
    assert whole.endswith("yaw20-pitch5.jpg") and load_photo(whole).shape == load_photo(example_paths[1]).shape
    with pytest.raises(AppError, match="yaw must be a number"):
        client.predict(photo, 90, api_name="/turn")
