"""Ordinary and bad files, through the library, the command line, the API and the slots of the page."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageFilter
from playwright.sync_api import expect
from skimage import data
from typer.testing import CliRunner

import facecore
from facecore.bundle import ASSETS
from facecore.cli import app
from facecore.face.finder import require_faces
from facecore.photo import load_photo
from tests.ui.visitor import encode
from tests.ui.wire import RefusedError, Wire

CLEAN = Image.open(ASSETS / "examples" / "2-man.jpg").resize((400, 400))
RGB = np.asarray(CLEAN)


def on_canvas(height, width, top, left, zoom=1):
    canvas = np.full((height, width, 3), 235, np.uint8)
    canvas[top : top + 400 * zoom, left : left + 400 * zoom] = CLEAN.resize((400 * zoom,) * 2)
    return canvas


def sideways():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encode(np.rot90(RGB), "JPEG", exif=exif)


def cmyk():
    CLEAN.convert("CMYK").save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


def bomb():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    png = encode(RGB)
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


# Each with the way to make it, and the left, top and zoom of the clean picture in it.
WHOLE = (0, 0, 1)
ORDINARY = {
    **{f"a.{kind}": (lambda kind=kind: encode(RGB, kind), WHOLE) for kind in ("webp", "avif", "tiff", "bmp", "gif")},
    "IMG_1.HEIC": (lambda: encode(RGB, "HEIF"), WHOLE),
    "祖父 – جدي.jpg": (sideways, WHOLE),
    "really a png.jpg": (lambda: encode(np.dstack([RGB, np.full((400, 400), 255, np.uint8)])), WHOLE),
    "cmyk.jpg": (cmyk, WHOLE),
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
    "bomb.png": (bomb, "64 megapixels"),
    "blur.jpg": (lambda: encode(np.asarray(CLEAN.filter(ImageFilter.GaussianBlur(25))), "JPEG"), "sharper"),
    "cat.jpg": (lambda: encode(data.chelsea(), "JPEG"), "No (human )?face"),
}


@pytest.fixture(scope="module")
def clean():
    return facecore.find_faces(RGB)[0]


@pytest.fixture(scope="module")
def wire(server):
    return Wire(server.url)


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_file_gives_the_clean_pictures_face(name, clean, wire):
    make, (left, top, zoom) = ORDINARY[name]
    [face] = facecore.find_faces(content := make())
    moved = np.linalg.norm((face.landmarks[:, :2] - (left, top)) / zoom - clean.landmarks[:, :2], axis=1)
    assert moved.mean() < 0.02 * (clean.box[2] - clean.box[0])
    wire.call("enrol", "Him", wire.upload(encode(RGB)))
    [match] = wire.call("identify", wire.upload(content, name))
    assert match["accepted"]


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "祖父 – جدي.jpg", "cut by the frame.jpg"])
def test_the_command_line_and_the_api_make_the_same_pictures_of_it(name, wire, tmp_path):
    (path := tmp_path / name).write_bytes(ORDINARY[name][0]())
    for command, option in ("age", "--to"), ("turn", "--yaw"):
        CliRunner().invoke(app, [command, str(path), option, "60", "-o", str(out := tmp_path / f"{command}.jpg")])
        returned = wire.fetch(wire.call(command, wire.upload(path.read_bytes(), name), 60)).content
        np.testing.assert_array_equal(load_photo(returned), load_photo(out))


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_with_its_cause_by_every_way_in(name, wire, tmp_path, capfd):
    make, cause = BAD[name]
    (path := tmp_path / name).write_bytes(content := make())
    with pytest.raises(facecore.FacecoreError, match=cause) as refusal:
        require_faces(path)
    for command in ["age", "--to", "70"], ["turn"]:
        result = CliRunner().invoke(app, [*command, str(path), "-o", str(tmp_path / "out.jpg")])
        assert result.exit_code == 1 and str(refusal.value) in result.output
    file = wire.upload(content, name)
    wire.call("enrol", "Him", wire.upload(encode(RGB)))
    for call in ("age", file, 70), ("turn", file, 10), ("enrol", "Her", file), ("identify", file):
        with pytest.raises(RefusedError, match=cause):
            wire.call(*call)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("number", [float("nan"), float("inf"), -1e9])
def test_a_wild_number_is_named(number, wire, tmp_path, capfd):
    CLEAN.save(path := tmp_path / "clean.jpg")
    file = wire.upload(path.read_bytes())
    for command, option, named in ("age", "--to", "age"), ("turn", "--yaw", "yaw"):
        result = CliRunner().invoke(app, [command, str(path), f"{option}={number}", "-o", str(tmp_path / "out.jpg")])
        assert result.exit_code in (1, 2) and (option in result.output or f"{named} must be" in result.output)
        with pytest.raises(RefusedError, match=f"{named} must be" if np.isfinite(number) else "finite"):
            wire.call(command, file, number)
    wire.call("enrol", "Him", file)
    for call in ("turn", file, 10, 0, number), ("identify", file, number), ("enrol", "Him", file, number):
        with pytest.raises(RefusedError, match=r"no face|matches must be|finite"):
            wire.call(*call)
    assert "Traceback" not in capfd.readouterr().err


def test_each_kind_of_slot_previews_a_heic(open_page):
    page = open_page()
    page.get_by_role("button", name="Parents").first.click()
    for panel in "More photos", "Compare the methods":
        page.get_by_role("button", name=panel).click()
    tabs = {"Age": ["father", "other1", "real", "age"]}
    heic = {"name": "IMG_1.HEIC", "mimeType": "application/octet-stream", "buffer": encode(RGB, "HEIF")}
    for tab, slots in (tabs | {"Pose": ["pose"], "Gallery": ["gallery"]}).items():
        page.get_by_role("tab", name=tab).click()
        for slot in slots:
            page.set_input_files(f"#{slot}-photo input[type=file]", heic)
            expect(page.locator(f"#{slot}-note")).to_contain_text("Face found")
            expect(page.locator(f"#{slot}-photo .image-frame img")).to_have_js_property("naturalWidth", 400)
