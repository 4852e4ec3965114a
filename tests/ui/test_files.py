"""Ordinary and bad files, through the library, the command line, the API and the slots of the page.

A sample runs by default, and every file by every way in with `pytest --thorough tests/ui/test_files.py`.
"""

import io
import re
from contextlib import closing
from functools import cache, partial
from unittest.mock import Mock

import httpx
import numpy as np
import pytest
from gradio_client import Client, handle_file
from PIL import ExifTags, Image, ImageFilter
from playwright.sync_api import expect
from skimage import data
from typer.testing import CliRunner

import facecore
from facecore.bundle import ASSETS
from facecore.cli import app
from facecore.face.finder import require_faces
from facecore.photo import load_photo
from tests.test_photo import png_claiming, profile_with_red_and_blue_swapped
from tests.ui.visitor import Visitor, encode, open_panel, open_tab
from tests.ui.wire import RefusedError, Wire

CLEAN = Image.open(ASSETS / "examples" / "2-man.jpg").resize((400, 400))
RGB = np.asarray(CLEAN)


def on_canvas(height, width, top, left, zoom=1):
    canvas = np.full((height, width, 3), 235, np.uint8)
    canvas[top : top + 400 * zoom, left : left + 400 * zoom] = CLEAN.resize((400 * zoom,) * 2)
    return canvas


def oriented(orientation, stored, kind="JPEG"):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encode(stored, kind, exif=exif.tobytes())


def in_mode(mode, kind):
    CLEAN.convert(mode, palette=Image.Palette.ADAPTIVE).save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def see_through():
    alpha = np.pad(np.full((360, 360), 255, np.uint8), 20)
    return encode(np.dstack([RGB * (alpha[..., None] > 0), alpha]))


# Each with the way to make it, and the left, top and zoom of the clean picture in it.
WHOLE = (0, 0, 1)
ORDINARY = {
    **{f"a.{kind}": (lambda kind=kind: encode(RGB, kind), WHOLE) for kind in ("webp", "avif", "tiff", "bmp", "gif")},
    "IMG_1.HEIC": (lambda: encode(RGB, "HEIF"), WHOLE),
    "祖父 – جدي.jpg": (lambda: oriented(6, np.rot90(RGB)), WHOLE),
    "mirrored #1 & 100%.webp": (lambda: oriented(7, np.rot90(RGB, 2).transpose(1, 0, 2), "WEBP"), WHOLE),
    "really a png.jpg": (see_through, WHOLE),
    "no extension": (lambda: encode(RGB, "JPEG", progressive=True), WHOLE),
    "cmyk.jpg": (partial(in_mode, "CMYK", "JPEG"), WHOLE),
    "grey.jpg": (partial(in_mode, "L", "JPEG"), WHOLE),
    "palette.png": (partial(in_mode, "P", "PNG"), WHOLE),
    "animated.gif": (lambda: encode(RGB, "GIF", save_all=True, append_images=[CLEAN.rotate(180)]), WHOLE),
    "profile.jpg": (lambda: encode(RGB[..., ::-1], "JPEG", icc_profile=profile_with_red_and_blue_swapped()), WHOLE),
    "16-bit grey.png": (lambda: encode(np.asarray(CLEAN.convert("L")).astype(np.uint16) * 257), WHOLE),
    "screenshot.png": (lambda: encode(on_canvas(1080, 1920, 300, 900)), (900, 300, 1)),
    "panorama.jpg": (lambda: encode(on_canvas(900, 7000, 50, 5000, 2), "JPEG"), (5000, 50, 2)),
    "48 megapixels.jpg": (lambda: encode(on_canvas(6000, 8000, 900, 2000, 8), "JPEG"), (2000, 900, 8)),
    "cut by the frame.jpg": (lambda: encode(RGB[:, 145:], "JPEG", quality=95), (-145, 0, 1)),
}
BAD = {
    "empty.jpg": (lambda: b"", "empty"),
    "cut short.jpg": (lambda: encode(RGB, "JPEG")[:5000], "cut short"),
    "letter.jpg": (lambda: b"Dear reader", "not a picture"),
    "bomb.png": (lambda: png_claiming(60_000, 60_000), "64 megapixels"),
    "blur.jpg": (lambda: encode(np.asarray(CLEAN.filter(ImageFilter.GaussianBlur(25))), "JPEG"), "sharper"),
    "cat.jpg": (lambda: encode(data.chelsea(), "JPEG"), "No (human )?face"),
}
SLOTS = {
    "Age": ["father", "mother", "other1", "other2", "other3", "other4", "real", "age"],
    "Pose": ["pose"],
    "Gallery": ["gallery"],
}


def sampled(names, *sample):
    return [pytest.param(name, marks=() if name in sample else pytest.mark.thorough) for name in names]


@cache
def content_of(name):
    return (ORDINARY | BAD)[name][0]()


def written(name, folder):
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(content_of(name))
    return folder / name


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture(scope="module")
def clean():
    return facecore.find_faces(RGB)[0]


@pytest.fixture(scope="module")
def wire(server):
    return Wire(server.url)


def assert_is_the_clean_face(face, name, clean):
    left, top, zoom = ORDINARY[name][1]
    moved = np.linalg.norm((face.landmarks[:, :2] - (left, top)) / zoom - clean.landmarks[:, :2], axis=1)
    assert moved.mean() < 0.02 * (clean.box[2] - clean.box[0])


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_file_gives_the_clean_pictures_face(name, clean):
    [face] = facecore.find_faces(content_of(name))
    assert_is_the_clean_face(face, name, clean)


@pytest.mark.parametrize("name", sampled(ORDINARY, "IMG_1.HEIC", "祖父 – جدي.jpg", "cut by the frame.jpg"))
def test_the_command_line_and_the_api_agree_on_it(name, server, tmp_path):
    path, gallery = written(name, tmp_path), tmp_path / "gallery"
    CLEAN.save(clean := tmp_path / "clean.jpg", quality=95)
    with closing(Client(server.url, download_files=tmp_path, analytics_enabled=False)) as client:
        for job, option in ("age", "--to"), ("turn", "--yaw"):
            command(job, path, option, 60, "-o", out := tmp_path / f"{job}.jpg")
            returned = client.predict(handle_file(path), 60, api_name=f"/{job}")
            np.testing.assert_array_equal(load_photo(returned), load_photo(out))
        assert client.predict("Him", handle_file(path), api_name="/enrol") == {"Him": 1}
        assert command("gallery", "add", gallery, path, "--name", "Him").exit_code == 0
        for probe in path, clean:
            assert client.predict(handle_file(probe), api_name="/identify")[0]["accepted"]
            assert ": Him" in command("gallery", "identify", gallery, probe).stdout


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause_without_the_page(name, wire, clean, tmp_path, capfd):
    path, cause, out = written(name, tmp_path), BAD[name][1], ("-o", tmp_path / "out.jpg")
    with pytest.raises(facecore.FacecoreError, match=cause) as refusal:
        require_faces(path)
    (people := facecore.Gallery()).enrol("Him", clean)
    people.save(gallery := tmp_path / "gallery")
    for words in (
        ("age", path, "--to", 70, *out),
        ("turn", path, *out),
        *(("gallery", job, gallery, path) for job in ("add", "identify")),
    ):
        result = command(*words)
        assert result.exit_code == 1 and str(refusal.value) in result.output
    file = wire.upload(content_of(name), name)
    wire.call("enrol", "Him", wire.upload(encode(RGB)))
    for call in ("age", file, 70), ("turn", file, 10), ("enrol", "Her", file), ("identify", file):
        with pytest.raises(RefusedError, match=cause):
            wire.call(*call)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("number", [float("nan"), float("inf"), -1e9])
def test_a_wild_number_is_named(number, wire, clean, tmp_path, capfd):
    CLEAN.save(path := tmp_path / "clean.jpg")
    file = wire.upload(path.read_bytes())
    for job, option, named in ("age", "--to", "age"), ("turn", "--yaw", "yaw"):
        with pytest.raises(facecore.FacecoreError, match=f"{named} must be"):
            (facecore.reage if job == "age" else facecore.turn)(clean, number)
        result = command(job, path, f"{option}={number}", "-o", tmp_path / "out.jpg")
        assert result.exit_code in (1, 2) and (option in result.output or f"{named} must be" in result.output)
        with pytest.raises(RefusedError, match=f"{named} must be" if np.isfinite(number) else "finite"):
            wire.call(job, file, number)
    wire.call("enrol", "Him", file)
    for call in ("turn", file, 10, 0, number), ("identify", file, number), ("enrol", "Him", file, number):
        with pytest.raises(RefusedError, match=r"no face|matches must be|finite"):
            wire.call(*call)
    assert "Traceback" not in capfd.readouterr().err


def test_a_value_of_the_wrong_type_is_refused_in_every_place_of_every_endpoint(wire, server, capfd):
    file = wire.upload(encode(RGB))
    wire.call("enrol", "Him", file)
    endpoints = httpx.get(f"{server.url}gradio_api/info").json()["named_endpoints"]
    for job, given in {"age": [file, 70], "turn": [file, 10], "enrol": ["Him", file], "identify": [file]}.items():
        parameters = endpoints[f"/{job}"]["parameters"]
        right = given + [parameter["parameter_default"] for parameter in parameters[len(given) :]]
        for place, parameter in enumerate(parameters):
            if parameter["component"] == "Number" and not parameter["parameter_name"].startswith(("father", "mother")):
                with pytest.raises(RefusedError, match="'a'"):
                    wire.call(job, *right[:place], "a", *right[place + 1 :])
    assert "Traceback" not in capfd.readouterr().err


def test_a_lack_of_memory_in_an_event_is_a_message(wire, monkeypatch, capfd):
    monkeypatch.setattr("facecore.choice.require_faces", Mock(side_effect=MemoryError))
    with pytest.raises(RefusedError, match="not enough memory"):
        wire.call("age", wire.upload(encode(RGB)), 70)
    assert "Traceback" not in capfd.readouterr().err


def each_slot(page, path, slots):
    """Put a file in each slot in turn, and yield the slot's name."""
    for panel in "Parents", "More photos", "Compare the methods":
        open_panel(page, panel)
    for tab, names in slots.items():
        open_tab(page, tab)
        for slot in names:
            page.set_input_files(f"#{slot}-photo input[type=file]", path)
            yield slot


def enrolments(page, path):
    """Enrol a file by itself and in its folder, and yield the report on each."""
    for chooser, chosen in ("photos", path), ("folder", path.parent):
        open_tab(page, "Gallery")
        page.locator("#gallery-report").evaluate("report => report.querySelector('p')?.replaceChildren()")
        page.set_input_files(f"#gallery-choosers input[name={chooser}]", chosen)
        yield page.locator("#gallery-report")


def add_to_evaluation(page, path):
    for tab in "Evaluation", "Judge for yourself":
        open_tab(page, tab)
    page.set_input_files("#evaluation-chooser input[type=file]", path)


def assert_previewed(page, server, slot, name, clean):
    expect(page.locator(f"#{slot}-note")).to_contain_text("Face found")
    decoded = server.photo_cache.of(next(reversed(list(server.photo_cache._cache))))
    assert_is_the_clean_face(decoded.face, name, clean)
    preview = page.locator(f"#{slot}-photo .image-frame img")
    expect(preview).to_have_attribute("src", re.compile("facecore-screen"))
    expect(preview).to_have_js_property("naturalWidth", decoded.preview.shape[1])


@pytest.mark.thorough
def test_each_kind_of_slot_previews_a_heic(open_page, server, clean, tmp_path):
    page, name = open_page(), "IMG_1.HEIC"
    for slot in each_slot(page, written(name, tmp_path), SLOTS | {"Age": ["father", "other1", "real", "age"]}):
        assert_previewed(page, server, slot, name, clean)


@pytest.mark.thorough
@pytest.mark.parametrize("name", ORDINARY)
def test_every_slot_takes_an_ordinary_file(name, open_page, server, clean, tmp_path):
    page, path = open_page(), written(name, tmp_path / "album")
    for slot in each_slot(page, path, SLOTS):
        assert_previewed(page, server, slot, name, clean)
        if slot in ("age", "pose"):
            expect(page.locator(f"#{slot}-result img").last).not_to_have_js_property("naturalWidth", 0)
            page.screenshot(path=tmp_path / f"{slot}.png", full_page=True)
        elif name == "48 megapixels.jpg" and slot not in ("father", "mother", "gallery"):  # one job takes three
            page.locator(f"#{slot}-photo").get_by_label("Remove Image").click()
    for report in enrolments(page, path):
        expect(report).to_contain_text(re.compile("Added 1 photo|already"))
    expect(page.locator(".rankings h3")).to_have_text(page.locator(".people bdi").all_inner_texts())
    page.screenshot(path=tmp_path / "gallery.png", full_page=True)
    add_to_evaluation(page, path)
    expect(page.locator("#evaluation-cards img")).not_to_have_js_property("naturalWidth", 0)
    page.screenshot(path=tmp_path / "evaluation.png", full_page=True)


@pytest.mark.thorough
@pytest.mark.parametrize("name", BAD)
def test_every_slot_names_what_is_wrong_with_a_bad_file(name, open_page, tmp_path, capfd):
    page, path, cause = open_page(), written(name, tmp_path / "album"), re.compile(BAD[name][1])
    for slot in each_slot(page, path, SLOTS | {"Age": ["father", "mother", "other1", "other2", "real", "age"]}):
        expect(page.locator(f"#{slot}-note")).to_contain_text(cause)
        if slot == "age":
            page.screenshot(path=tmp_path / "age.png", full_page=True)
    for report in enrolments(page, path):
        expect(report).to_contain_text(cause)
    page.set_input_files("#gallery-choosers input[name=gallery]", path)
    expect(report).to_contain_text("not a facecore gallery")
    add_to_evaluation(page, path)
    expect(page.locator("#evaluation-added")).to_contain_text(cause)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.thorough
@pytest.mark.parametrize(("typed", "shown"), [("1e9", 90), ("-5", 2), ("", 2)])
def test_a_wild_number_typed_on_the_page_is_brought_into_range(typed, shown, open_page):
    visitor = Visitor(open_page())
    visitor.upload(encode(RGB))
    expect(visitor.results).to_have_count(2)
    visitor.box("Target age").fill(typed)
    expect(visitor.caption).to_contain_text(f" {shown} on the right")
