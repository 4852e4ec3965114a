"""The one way in and out for pictures, with its limits."""

import io
import os
import re
import struct
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pillow_heif
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from facecore import jpeg_ending
from facecore.errors import OUT_OF_MEMORY, FacecoreError, reason_for
from facecore.files import written_whole
from facecore.marks import ALTERED_XMP, altered_marks, altered_note
from facecore.palette import in_one_palette

pillow_heif.register_heif_opener()

Rgb: TypeAlias = npt.NDArray[np.uint8]  # height x width x 3, sRGB
Alpha: TypeAlias = npt.NDArray[np.uint8]  # height x width; 0 is transparent
PhotoSource: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | np.ndarray

MAX_MEGAPIXELS = 64
MAX_MEGABYTES = 40
MAX_BYTES = MAX_MEGABYTES * 2**20
BAND_PIXELS = 2**18  # a photo is converted in bands that stay in the processor's cache, on two cores

READ_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
READ_FORMAT_NAMES = "JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF"

_PNG_XMP = PngImagePlugin.PngInfo()
_PNG_XMP.add_itxt("XML:com.adobe.xmp", ALTERED_XMP)

# BMP and still GIF are not written: they have no place for EXIF or XMP.
_ENCODINGS: dict[tuple[str, ...], dict[str, Any]] = {
    (".jpg", ".jpeg"): {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"},
    (".png",): {"format": "PNG", "compress_level": 1, "pnginfo": _PNG_XMP},  # higher levels take seconds on a photo
    (".webp",): {"format": "WEBP", "quality": 95, "method": 2},
    (".avif",): {"format": "AVIF", "quality": 90, "speed": 8, "subsampling": "4:4:4"},
    (".heic", ".heif"): {"format": "HEIF", "quality": 80},
    (".tif", ".tiff"): {"format": "TIFF"},
}
_ANIMATED_WEBP = {"format": "WEBP", "quality": 85, "method": 0}
WRITE_SUFFIXES = tuple(suffix for suffixes in _ENCODINGS for suffix in suffixes)
READ_SUFFIXES = (*WRITE_SUFFIXES, ".jpe", ".jfif", ".mpo", ".hif", ".bmp", ".gif")  # for searching folders only
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv")

# ImageOps.exif_transpose also rewrites the EXIF block, which fails on the malformed tags of some cameras.
# With each turn go the axis along which bands of stored rows then lie, and their order.
_UPRIGHT_BY_ORIENTATION = {
    2: (Image.Transpose.FLIP_LEFT_RIGHT, 0, 1),
    3: (Image.Transpose.ROTATE_180, 0, -1),
    4: (Image.Transpose.FLIP_TOP_BOTTOM, 0, -1),
    5: (Image.Transpose.TRANSPOSE, 1, 1),
    6: (Image.Transpose.ROTATE_270, 1, -1),
    7: (Image.Transpose.TRANSVERSE, 1, -1),
    8: (Image.Transpose.ROTATE_90, 1, 1),
}
_DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    OverflowError,
    IndexError,
    struct.error,
)
_DAMAGED = "This picture is damaged or cut short. Copy or download it again, or export it afresh as a JPEG."

_HDR_CURVES = {16: "PQ", 18: "HLG"}  # by their numbers in ITU-T H.273
# Pillow does not report the curve of these formats. The first that a file declares is its main picture's.
_DECLARED_CURVE = {"AVIF": rb"colrnclx...(.)", "PNG": rb"\x00\x00\x00\x04cICP.(.)"}


def load_photo(source: PhotoSource) -> Rgb:
    """Return a picture as it is meant to be seen: upright, in sRGB, on white where it is transparent.

    A file's format is read from its content, whatever its name. An array is grey, RGB or RGBA, and holds uint8,
    uint16 or floats from 0 to 1. A contiguous RGB uint8 array is returned as it is, without a copy.
    """
    if isinstance(source, np.ndarray):
        return _from_array(source)
    with _decoding():
        return _from_image(_decoded(source))


def load_alpha(content: bytes) -> Alpha | None:
    """Return the transparency that `load_photo` laid on white, or None if the file has none."""
    with _decoding():
        if not (image := _open(content)).has_transparency_data:
            return None
        alpha = image.convert("RGBA").getchannel("A")
        upright, *_ = _UPRIGHT_BY_ORIENTATION.get(_orientation(image), (None,))
    if alpha.getextrema() == (255, 255):
        return None
    return np.asarray(alpha if upright is None else alpha.transpose(upright))


def cut_out(on_white: Rgb, alpha: Alpha | None) -> npt.NDArray[np.uint8]:
    """Return RGBA that gives this picture when it is laid on white. Without an alpha, return the picture."""
    if alpha is None:
        return on_white
    rgba, partly = np.dstack([on_white, alpha]), (alpha > 0) & (alpha < 255)
    darkness = (~on_white[partly]) * (np.float32(255) / alpha[partly][:, None])
    rgba[partly, :3] = 255 - np.rint(darkness).clip(max=255)
    return rgba


def save_photo(rgb: np.ndarray, path: str | os.PathLike[str], *, origin: str = "") -> None:
    """Write a picture, marked as altered, in the format that its suffix names. It appears whole or not at all.

    It takes the arrays that `load_photo` does. A fourth channel stays as transparency, except in a JPEG.
    """
    path = Path(path)
    encoding, pixels = _encoding_for(path), _checked_pixels(rgb)
    if encoding["format"] == "JPEG":
        pixels = _from_array(pixels)
    _save([Image.fromarray(pixels)], path, encoding | altered_marks(origin))


def save_animation(frames: Sequence[Rgb], path: str | os.PathLike[str], frame_ms: int, *, origin: str = "") -> None:
    """Write a looping WebP or GIF, or one loop as an MP4, marked as altered."""
    path, looping = Path(path), {"save_all": True, "loop": 0, "duration": frame_ms}
    if path.suffix.lower() == ".gif":
        _save(in_one_palette(frames), path, looping | {"format": "GIF", "comment": altered_note(origin)})
    elif path.suffix.lower() == ".webp":
        _save(map(Image.fromarray, frames), path, looping | _ANIMATED_WEBP | altered_marks(origin))
    elif path.suffix.lower() == ".mp4":
        from facecore.mp4 import save_mp4  # FFmpeg is slow to load

        save_mp4(frames, path, frame_ms, origin)
    else:
        raise FacecoreError(f"Cannot write {path}: an animation's name ends in .webp, .gif or .mp4.")


def as_jpeg(rgb: Rgb, origin: str = "") -> bytes:
    """Return what `save_photo` would write."""
    return _encoded([Image.fromarray(rgb)], _encoding_for(Path("a.jpg")) | altered_marks(origin))


def read_photo_file(source: str | os.PathLike[str] | IO[bytes]) -> bytes:
    """Return a file's content, or enough of it to show that it is too large. An open file is left open."""
    if isinstance(source, io.TextIOBase):
        raise FacecoreError('This file was opened as text. Open it with mode "rb".')
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                return file.read(MAX_BYTES + 1)
        if source.seekable():
            source.seek(0)  # as Pillow does, so that a buffer that was just written can be read
        return source.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        if isinstance(source, str | os.PathLike):
            raise FacecoreError(f"Cannot read {source}: {reason_for(error)}. Check the path.") from error
        raise FacecoreError(f"Cannot read this file: {reason_for(error)}.") from error


def _save(frames: Iterable[Image.Image], path: Path, options: dict[str, Any]) -> None:
    with written_whole(path) as file:
        file.write(_encoded(frames, options))


def _encoded(frames: Iterable[Image.Image], options: dict[str, Any]) -> bytes:
    first, *rest = frames
    first.save(buffer := io.BytesIO(), append_images=rest, **options)
    return buffer.getvalue()


def _encoding_for(path: Path) -> dict[str, Any]:
    for suffixes, encoding in _ENCODINGS.items():
        if path.suffix.lower() in suffixes:
            return encoding
    raise FacecoreError(f"Cannot write {path}: end its name in one of {', '.join(WRITE_SUFFIXES)}.")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise _too_many_pixels("far more") from error
    except MemoryError as error:
        raise FacecoreError(OUT_OF_MEMORY) from error
    except _DECODER_ERRORS as error:
        raise FacecoreError(_DAMAGED) from error


def _decoded(source: object) -> Image.Image:
    if isinstance(source, Image.Image):
        _check_header(source)
        source.load()
        return source
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        source = read_photo_file(source)  # type: ignore[arg-type]
    if not isinstance(source, bytes | bytearray):
        kinds = "a path, an open file, bytes, a PIL image or an array"
        raise FacecoreError(f"A photo is {kinds}, not {type(source).__name__}.")
    image = _open(source)
    try:
        image.load()
    except OSError:
        if image.format not in ("JPEG", "MPO"):
            raise
        (image := _open(jpeg_ending.with_end_marker(bytes(source)))).load()
    return image


def _open(data: bytes | bytearray) -> Image.Image:
    """Read and check a file's header, and none of its pixels."""
    if not data:
        raise FacecoreError("This file is empty. Copy or download the photo again.")
    if len(data) > MAX_BYTES:
        raise FacecoreError(f"This file is larger than {MAX_MEGABYTES} MB. Save it as a JPEG, or at a smaller size.")
    Image.init()
    header = bytes(data[:16])
    formats = [name for name in READ_FORMATS if (accepts := Image.OPEN[name][1]) and accepts(header)]
    if not formats:
        raise FacecoreError(f"This file is not a picture that facecore reads. Use a {READ_FORMAT_NAMES} photo.")
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):  # our limit is lower
        image = Image.open(io.BytesIO(data), formats=formats)
    _check_header(image, data)
    return image


def _check_header(image: Image.Image, data: bytes | bytearray = b"") -> None:
    _check_size(*image.size)
    curve = image.info.get("nclx_profile", {}).get("transfer_characteristics")
    if image.format in _DECLARED_CURVE and (declared := re.search(_DECLARED_CURVE[image.format], data, re.DOTALL)):
        curve = declared[1][0]
    if curve in _HDR_CURVES:
        raise FacecoreError(
            f"This is an HDR picture ({_HDR_CURVES[curve]}), whose colours would come out washed out. "
            "Export it as an ordinary (SDR) JPEG."
        )


def _check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise FacecoreError("This picture has no pixels. Use another photo.")
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise _too_many_pixels(f"{width} x {height} pixels")


def _too_many_pixels(size: str) -> FacecoreError:
    return FacecoreError(f"The limit is {MAX_MEGAPIXELS} megapixels, and this picture has {size}. Crop or shrink it.")


def _from_image(image: Image.Image) -> Rgb:
    """The picture must be loaded before its orientation is read, since TIFF applies its own while loading."""
    upright, axis, order = _UPRIGHT_BY_ORIENTATION.get(_orientation(image), (None, 0, 1))
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips deep greys to white
        image = Image.fromarray(_stretch_deep_grey(np.asarray(image)))
    mode = {"L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
    to_srgb, rows = _srgb_transform(profile, mode), max(1, BAND_PIXELS // image.width)

    def band_at(top: int) -> Rgb:
        band = _flattened(image.crop((0, top, image.width, min(top + rows, image.height))), mode, to_srgb)
        return np.asarray(band if upright is None else band.transpose(upright))

    with ThreadPoolExecutor(2) as cores:
        try:
            bands = cores.map(band_at, range(0, image.height, rows))
        except RuntimeError as error:  # no thread could start, which is no fault of the file's
            raise MemoryError from error
        return np.concatenate(list(bands)[::order], axis)


def _flattened(image: Image.Image, mode: str, to_srgb: ImageCms.ImageCmsTransform | None) -> Image.Image:
    """Return a picture in sRGB, on white where it is transparent. The transform takes colours in `mode`."""
    alpha = None
    if image.has_transparency_data:
        image = image.convert(f"{mode}A")
        alpha = image.getchannel("A")
    image = to_srgb.apply(image.convert(mode)) if to_srgb else image.convert("RGB")
    return image if alpha is None else Image.composite(image, Image.new("RGB", image.size, "white"), alpha)


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except _DECODER_ERRORS:
        return 1  # broken EXIF leaves the pixels whole


def _srgb_transform(profile: bytes | None, mode: str) -> ImageCms.ImageCmsTransform | None:
    if profile:
        try:
            embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not (embedded.profile.profile_description or "").startswith(("sRGB IEC", "sRGB built-in")):
                return ImageCms.buildTransform(embedded, ImageCms.createProfile("sRGB"), mode, "RGB")
        except (OSError, ImageCms.PyCMSError):
            pass  # browsers, too, show the plain numbers when a profile is broken or is for another mode
    return None


def _stretch_deep_grey(grey: np.ndarray) -> npt.NDArray[np.uint8]:
    """Return 16-bit, 32-bit or float grey as 8-bit. Only 16-bit files say what white is; the rest show it."""
    if grey.dtype.itemsize == 2:
        return _to_uint8(grey.astype(np.uint16))
    grey = np.nan_to_num(grey.astype(np.float32), posinf=0).clip(min=0)
    brightest = float(grey.max())
    return _to_uint8(grey / next((white for white in (1, 255, 65535) if brightest <= white), brightest))


def _from_array(array: np.ndarray) -> Rgb:
    pixels = _checked_pixels(array)
    return pixels if pixels.shape[2:] == (3,) else _from_image(Image.fromarray(pixels))


def _checked_pixels(array: np.ndarray) -> npt.NDArray[np.uint8]:
    """Return a grey, RGB or RGBA array as contiguous bytes."""
    if not isinstance(array, np.ndarray):
        raise FacecoreError(f"A picture to save is an array, not {type(array).__name__}.")
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] in (3, 4)):
        raise FacecoreError(f"A picture array is height x width, with 1, 3 or 4 channels last, not {array.shape}.")
    _check_size(array.shape[1], array.shape[0])
    return np.ascontiguousarray(_to_uint8(array))


def _to_uint8(array: np.ndarray) -> npt.NDArray[np.uint8]:
    if array.dtype == np.uint8:
        return array
    if array.dtype == np.uint16:
        return (array >> 8).astype(np.uint8)
    if array.dtype.kind == "f" and array.min() >= 0 and array.max() <= 1:
        return np.rint(array * 255).astype(np.uint8)
    raise FacecoreError(
        f"A picture array holds uint8, uint16 or floats from 0 to 1. This one holds {array.dtype}"
        f"{' outside that range, or NaN' if array.dtype.kind == 'f' else ''}: convert it to uint8."
    )
