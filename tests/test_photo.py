import contextlib
import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
import skimage.data
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from facecore.errors import FacecoreError
from facecore.marks import ALTERED_NOTE
from facecore.photo import MAX_BYTES, READ_FORMATS, WRITE_SUFFIXES, cut_out, load_alpha, load_photo, save_photo

PHOTO = np.ascontiguousarray(skimage.data.astronaut()[40:232:2, 160:288:2])  # not square, so that turns show
GREY = np.asarray(Image.fromarray(PHOTO).convert("L"))
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@pytest.fixture(autouse=True, scope="module")
def narrow_bands():
    """These small pictures must be cut into bands and joined again, as a photo is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("facecore.photo.BAND_PIXELS", 1700)
        yield


def encode(picture, format="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(buffer, format, **options)
    return buffer.getvalue()


def tiff(array):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, array)
    return buffer.getvalue()


def distance(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(float) - second).mean()


def png_claiming(width, height):
    """A file whose header promises many pixels, and which would fail as damaged if it were decoded."""
    data = encode(PHOTO)
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def profile_with_red_and_blue_swapped():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    return swapped.replace("sRGB".encode("utf-16-be"), "Swap".encode("utf-16-be"))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not a picture"),
        (b"%PDF-1.7\n", "not a picture"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not a picture"),
        (encode(PHOTO, "EPS"), "not a picture"),
        (png_claiming(8001, 8000), "64 megapixels.*8001 x 8000"),
        (png_claiming(12_000, 12_000), "64 megapixels"),
        (png_claiming(100_000, 100_000), "64 megapixels"),
        ("no such photo.jpg", "no such photo.jpg"),
        (None, "not NoneType"),
        (np.zeros((0, 4, 3), np.uint8), "no pixels"),
        (np.zeros((3, 40, 40), np.uint8), "channels last"),
        (np.zeros((4, 4, 3), np.int64), "int64"),
        (np.full((4, 4, 3), 255.0), "outside that range"),
        (np.full((4, 4, 3), np.nan), "NaN"),
        (np.broadcast_to(np.uint8(0), (9000, 9000, 3)), "64 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(source, cause):
    with pytest.raises(FacecoreError, match=cause):
        load_photo(source)


def test_a_file_may_fill_the_size_limit_but_not_pass_it(tmp_path):
    path = tmp_path / "padded.png"
    path.write_bytes(encode(PHOTO).ljust(MAX_BYTES, b"\0"))
    np.testing.assert_array_equal(load_photo(path), PHOTO)
    path.write_bytes(encode(PHOTO).ljust(MAX_BYTES + 1, b"\0"))
    with pytest.raises(FacecoreError, match="40 MB"):
        load_photo(path)


@pytest.mark.parametrize("format", READ_FORMATS)
def test_every_format_gives_the_same_picture(format):
    loaded = load_photo(encode(PHOTO, format, quality=95))
    assert distance(loaded, PHOTO) < 4
    assert loaded.dtype == np.uint8 and loaded.flags.c_contiguous and loaded.flags.writeable


@pytest.mark.parametrize("format", READ_FORMATS)
@pytest.mark.parametrize("kept", [0.1, 0.5, 0.9])
def test_a_file_cut_short_is_called_so(format, kept):
    data = encode(PHOTO, format)
    with pytest.raises(FacecoreError, match="cut short"):
        load_photo(data[: int(len(data) * kept)])


JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_blocks": 2}, {"progressive": True, "restart_marker_rows": 1}]


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
def test_a_jpeg_that_lacks_only_its_end_marker_is_whole(options):
    thumbnail = b"Exif\0\0" + encode(PHOTO[:8, :8], "JPEG")
    for picture in (PHOTO, GREY, PHOTO[:41, :37], PHOTO[:9]):
        data = encode(picture, "JPEG", comment=thumbnail, **options)
        for missing in (1, 2):
            np.testing.assert_array_equal(load_photo(data[:-missing]), load_photo(data))


@pytest.mark.parametrize("options", JPEG_KINDS, ids=str)
def test_a_jpeg_cut_at_any_byte_is_refused_unless_no_pixel_is_lost(options):
    data = encode(PHOTO[:32, :32], "JPEG", **options)
    whole = load_photo(data)
    for kept in range(len(data) - 2):
        with contextlib.suppress(FacecoreError):
            np.testing.assert_array_equal(load_photo(data[:kept]), whole, f"{kept} of {len(data)} bytes")


def png_with_curve(curve):
    (info := PngImagePlugin.PngInfo()).add(b"cICP", bytes([9, curve, 0, 1]))
    return encode(PHOTO, pnginfo=info)


def heic_with_curve(curve):
    deep = pillow_heif.from_bytes("RGB;16", PHOTO.shape[1::-1], (PHOTO.astype(np.uint16) * 257).tobytes())
    deep.save(buffer := io.BytesIO(), transfer_characteristics=curve, color_primaries=9, quality=95)
    return buffer.getvalue()


def avif_with_curve(curve):
    data = bytearray(encode(PHOTO, "AVIF", quality=95))
    data[data.index(b"colrnclx") + 11] = curve
    return bytes(data)


@pytest.mark.parametrize("with_curve", [heic_with_curve, avif_with_curve, png_with_curve])
def test_an_hdr_picture_is_refused_by_name(with_curve):
    assert distance(load_photo(with_curve(13)), PHOTO) < 4  # sRGB's
    for curve, name in (16, "PQ"), (18, "HLG"):
        with pytest.raises(FacecoreError, match=f"HDR.*{name}"):
            load_photo(with_curve(curve))


def test_open_files_and_buffers_are_read_and_left_open(tmp_path):
    Image.fromarray(PHOTO).save(buffer := io.BytesIO(), "PNG")
    (path := tmp_path / "a.png").write_bytes(buffer.getvalue())
    with path.open("rb") as file:
        for source in (buffer, file, file):
            np.testing.assert_array_equal(load_photo(source), PHOTO)
    with pytest.raises(FacecoreError, match="closed"):
        load_photo(file)
    with path.open() as text, pytest.raises(FacecoreError, match='"rb"'):
        load_photo(text)


STORED_BY_ORIENTATION = {
    1: PHOTO,
    2: PHOTO[:, ::-1],
    3: PHOTO[::-1, ::-1],
    4: PHOTO[::-1],
    5: PHOTO.swapaxes(0, 1),
    6: np.rot90(PHOTO),
    7: PHOTO[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(PHOTO, -1),
}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("orientation", STORED_BY_ORIENTATION)
def test_every_orientation_comes_out_upright(format, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = encode(STORED_BY_ORIENTATION[orientation], format, exif=exif.tobytes(), quality=95)
    assert distance(load_photo(data), PHOTO) < 4
    assert distance(load_photo(Image.open(io.BytesIO(data))), PHOTO) < 4


@pytest.mark.parametrize(
    ("mode", "format"),
    [("P", "PNG"), ("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("RGBA", "HEIF"), ("LAB", "TIFF")],
)
def test_colour_modes_keep_their_colours(mode, format):
    image = Image.fromarray(PHOTO)
    data = encode(image.quantize() if mode == "P" else image.convert(mode), format, quality=95)
    assert distance(load_photo(data), PHOTO) < 4


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(encode(GREY), id="8-bit PNG"),
        pytest.param(encode(Image.fromarray(GREY).convert("LA")), id="PNG with alpha"),
        pytest.param(encode(GREY.astype(np.uint16) * 257), id="16-bit PNG"),
        pytest.param(tiff((GREY.astype(np.uint16) << 8).astype(">u2")), id="big-endian TIFF"),
        pytest.param(tiff(GREY.astype(np.int32) * 257), id="32-bit TIFF"),
        pytest.param(tiff(GREY.astype(np.float32) / 255), id="float TIFF"),
        pytest.param(GREY, id="array"),
        pytest.param(GREY[..., None], id="one-channel array"),
    ],
)
def test_greys_of_any_depth_keep_their_tones(source):
    np.testing.assert_array_equal(load_photo(source), np.dstack([GREY] * 3))


@pytest.mark.parametrize(
    "source",
    [PHOTO / 255, PHOTO.astype(np.uint16) * 257, np.asfortranarray(PHOTO), tiff(PHOTO.astype(np.uint16) * 257)],
    ids=["float", "uint16", "strided", "16-bit TIFF"],
)
def test_colours_of_any_depth_keep_their_tones(source):
    loaded = load_photo(source)
    np.testing.assert_array_equal(loaded, PHOTO)
    assert loaded.flags.c_contiguous


def test_transparency_is_laid_on_white():
    rgba = np.array([[[200, 0, 0, 255], [0, 0, 0, 128], [9, 9, 9, 0]]], np.uint8)
    for source in (rgba, encode(rgba)):
        assert load_photo(source).tolist() == [[[200, 0, 0], [127, 127, 127], [255, 255, 255]]]
    palette = Image.new("P", (2, 1))
    palette.putpalette([200, 0, 0, 0, 0, 0])
    palette.putpixel((1, 0), 1)
    assert load_photo(encode(palette, "GIF", transparency=1)).tolist() == [[[200, 0, 0], [255, 255, 255]]]


@seeded
@given(arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(4))))
def test_a_picture_cut_out_again_looks_as_it_did_on_white_and_on_black(rgba):
    again = cut_out(load_photo(rgba), rgba[..., 3])
    np.testing.assert_array_equal(load_photo(again), load_photo(rgba))
    assert np.abs((again[..., :3].astype(int) - rgba[..., :3]) * (rgba[..., 3:] / 255)).max() <= 1


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF"])
def test_transparency_is_read_upright_and_only_where_there_is_some(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    stored = np.rot90(np.dstack([PHOTO, GREY]))
    np.testing.assert_array_equal(load_alpha(encode(stored, format, exif=exif.tobytes())), GREY)
    assert load_alpha(encode(Image.fromarray(PHOTO).convert("RGBA"), format)) is None


@pytest.mark.parametrize("format", ["GIF", "WEBP", "TIFF", "MPO"])
def test_a_file_of_several_frames_gives_its_first(format):
    data = encode(PHOTO, format, save_all=True, append_images=[Image.fromarray(255 - PHOTO)], quality=95)
    assert distance(load_photo(data), PHOTO) < 4


@pytest.mark.parametrize(
    ("mode", "format"),
    [*(("RGB", name) for name in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF")), ("RGBA", "PNG"), ("P", "PNG")],
)
def test_an_embedded_profile_is_converted_to_srgb(mode, format):
    stored = Image.fromarray(PHOTO[..., ::-1]).convert(mode, palette=Image.Palette.ADAPTIVE)
    data = encode(stored, format, icc_profile=profile_with_red_and_blue_swapped(), quality=95)
    assert distance(load_photo(data), PHOTO) < 4 < distance(PHOTO[..., ::-1], PHOTO)


def test_a_profile_that_cannot_apply_is_ignored():
    np.testing.assert_array_equal(load_photo(encode(PHOTO, icc_profile=b"not a profile")), PHOTO)
    grey_with_colour_profile = encode(GREY, icc_profile=profile_with_red_and_blue_swapped())
    np.testing.assert_array_equal(load_photo(grey_with_colour_profile)[..., 0], GREY)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_broken_exif_does_not_cost_the_picture(format):
    assert distance(load_photo(encode(PHOTO, format, exif=b"Exif\0\0nonsense", quality=95)), PHOTO) < 4


@pytest.mark.parametrize("name", ["really a png.jpg", "no suffix", "写真 [1] ü.PNG", "-o", "100%.png"])
def test_any_file_name_is_read(tmp_path, name):
    (tmp_path / name).write_bytes(encode(PHOTO))
    np.testing.assert_array_equal(load_photo(str(tmp_path / name)), PHOTO)


@seeded
@given(arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3))), st.sampled_from([".png", ".tif"]))
def test_lossless_files_come_back_exactly(tmp_path_factory, picture, suffix):
    path = tmp_path_factory.getbasetemp() / f"round trip{suffix}"
    save_photo(picture, path)
    np.testing.assert_array_equal(load_photo(path), picture)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", READ_FORMATS)
def test_a_corrupted_file_gives_a_picture_or_a_message(format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    clean = encode(PHOTO[:24, :16], format, exif=exif.tobytes(), icc_profile=profile_with_red_and_blue_swapped())
    rng = np.random.default_rng(0)
    for _ in range(150):
        data = np.frombuffer(clean, np.uint8).copy()
        data[rng.integers(len(data), size=3)] = rng.integers(256, size=3)
        with contextlib.suppress(FacecoreError):
            loaded = load_photo(data.tobytes())
            assert loaded.dtype == np.uint8 and loaded.shape[2:] == (3,)


@pytest.mark.parametrize("suffix", [*WRITE_SUFFIXES, ".JPG"])
def test_a_saved_photo_is_faithful_and_marked_as_altered(tmp_path, suffix):
    path = tmp_path / "new folder" / f"結果{suffix}"
    save_photo(PHOTO, path)
    assert distance(load_photo(path), PHOTO) < 3
    with Image.open(path) as image:
        assert image.format == Image.registered_extensions()[suffix.lower()]
        assert image.getexif()[ExifTags.Base.ImageDescription] == ALTERED_NOTE
        assert image.format == "TIFF" or b"compositeWithTrainedAlgorithmicMedia" in image.info["xmp"]
    assert list(path.parent.iterdir()) == [path]


def test_a_failed_save_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "panorama.webp"
    path.write_bytes(b"old")
    with pytest.raises(FacecoreError, match="Cannot write"):
        save_photo(np.zeros((1, 20_000, 3), np.uint8), path)  # wider than WebP allows
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_an_unknown_suffix_is_refused_with_the_choices(tmp_path):
    with pytest.raises(FacecoreError, match=r"\.jpg.*\.png"):
        save_photo(PHOTO, tmp_path / "result.doc")


def test_any_array_that_can_be_loaded_can_be_saved(tmp_path):
    for array in (PHOTO / 255, PHOTO.astype(np.uint16) * 257, GREY, np.dstack([PHOTO, GREY])):
        for suffix, most_levels in (".png", 0), (".jpg", 3):
            save_photo(array, path := tmp_path / f"a{suffix}")
            assert distance(load_photo(path), load_photo(array)) <= most_levels


@pytest.mark.parametrize(("picture", "cause"), [(PHOTO * 1.0, "outside that range"), (None, "is an array")])
def test_what_is_no_picture_is_not_saved(tmp_path, picture, cause):
    with pytest.raises(FacecoreError, match=cause):
        save_photo(picture, tmp_path / "a.png")
