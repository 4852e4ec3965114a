"""The one way in and out for pictures, with its limits."""

import io
import os
import struct
import uuid
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pillow_heif
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from facecore.errors import FacecoreError
from facecore.palette import in_one_palette

pillow_heif.register_heif_opener()

Rgb: TypeAlias = npt.NDArray[np.uint8]  # height x width x 3, sRGB
PhotoSource: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | np.ndarray

MAX_MEGAPIXELS = 64
MAX_MEGABYTES = 40
MAX_BYTES = MAX_MEGABYTES * 2**20
BAND_PIXELS = 2**18  # a photo is converted in bands that stay in the processor's cache, on two cores

READ_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")
READ_FORMAT_NAMES = "JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF"

ALTERED_NOTE = "Altered with facecore: this is not a real photograph."
ALTERED_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" Iptc4xmpExt:DigitalSourceType='
    '"http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"/></rdf:RDF></x:xmpmeta>'
)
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
_ANIMATION = {"format": "WEBP", "save_all": True, "loop": 0, "quality": 85, "method": 0}
WRITE_SUFFIXES = tuple(suffix for suffixes in _ENCODINGS for suffix in suffixes)
READ_SUFFIXES = (*WRITE_SUFFIXES, ".jpe", ".jfif", ".mpo", ".hif", ".bmp", ".gif")  # for searching folders only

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
_DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, OverflowError, struct.error)
_DAMAGED = "This picture is damaged or cut short. Copy or download it again, or export it afresh as a JPEG."


def load_photo(source: PhotoSource) -> Rgb:
    """Return a picture as it is meant to be seen: upright, in sRGB, on white where it is transparent.

    A file's format is read from its content, whatever its name. An array is grey, RGB or RGBA, and holds uint8,
    uint16 or floats from 0 to 1. A contiguous RGB uint8 array is returned as it is, without a copy.
    """
    if isinstance(source, np.ndarray):
        return _from_array(source)
    if isinstance(source, str | os.PathLike):
        source = _read(Path(source))
    if not isinstance(source, bytes | bytearray | Image.Image):
        raise FacecoreError(f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}.")
    try:
        return _from_image(source if isinstance(source, Image.Image) else _open(source))
    except Image.DecompressionBombError as error:
        raise _too_many_pixels("far more") from error
    except _DECODER_ERRORS as error:
        raise FacecoreError(_DAMAGED) from error


def save_photo(rgb: Rgb, path: str | os.PathLike[str]) -> None:
    """Write a picture, marked as altered, in the format that its suffix names. It appears whole or not at all."""
    _save([rgb], Path(path), encoding_for(Path(path)))


def save_animation(frames: Sequence[Rgb], path: str | os.PathLike[str], frame_ms: int) -> None:
    """Write a looping WebP or GIF, marked as altered."""
    path = Path(path)
    if path.suffix.lower() == ".gif":
        first, *rest = in_one_palette(frames)
        with written_whole(path) as partial:
            first.save(
                partial, "GIF", save_all=True, append_images=rest, loop=0, duration=frame_ms, comment=ALTERED_NOTE
            )
    elif path.suffix.lower() == ".webp":
        _save(frames, path, {**_ANIMATION, "duration": frame_ms})
    else:
        raise FacecoreError(f"Cannot write {path}: an animation's name ends in .webp or .gif.")


def altered_marks() -> dict[str, Any]:
    """Return the metadata that every output carries, as options of Pillow's `save`."""
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = "facecore"
    exif[ExifTags.Base.ImageDescription] = ALTERED_NOTE
    return {"exif": exif.tobytes(), "xmp": ALTERED_XMP.encode()}


def is_marked(path: Path) -> bool:
    """Say whether facecore wrote a file."""
    try:
        return ALTERED_NOTE.encode() in _read(path)
    except FacecoreError:
        return False


def _save(frames: Sequence[Rgb], path: Path, encoding: dict[str, Any]) -> None:
    first, *rest = map(Image.fromarray, frames)
    with written_whole(path) as partial:
        first.save(partial, append_images=rest, **altered_marks(), **encoding)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write to, which takes the given name only if the writing succeeds."""
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as error:
        raise FacecoreError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from error


def encoding_for(path: Path) -> dict[str, Any]:
    """Return Pillow's settings for writing a file of this name."""
    for suffixes, encoding in _ENCODINGS.items():
        if path.suffix.lower() in suffixes:
            return encoding
    raise FacecoreError(f"Cannot write {path}: end its name in one of {', '.join(WRITE_SUFFIXES)}.")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise FacecoreError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _open(data: bytes | bytearray) -> Image.Image:
    """Read a file's header, and none of its pixels."""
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
        return Image.open(io.BytesIO(data), formats=formats)


def _check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise FacecoreError("This picture has no pixels. Use another photo.")
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise _too_many_pixels(f"{width} x {height} pixels")


def _too_many_pixels(size: str) -> FacecoreError:
    return FacecoreError(f"The limit is {MAX_MEGAPIXELS} megapixels, and this picture has {size}. Crop or shrink it.")


def _from_image(image: Image.Image) -> Rgb:
    _check_size(*image.size)
    image.load()  # before the orientation is read, since TIFF applies its own while loading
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
        return np.concatenate(list(cores.map(band_at, range(0, image.height, rows)))[::order], axis)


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
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and not (array.ndim == 3 and array.shape[2] in (3, 4)):
        raise FacecoreError(f"A picture array is height x width, with 1, 3 or 4 channels last, not {array.shape}.")
    _check_size(array.shape[1], array.shape[0])
    pixels = np.ascontiguousarray(_to_uint8(array))
    return pixels if pixels.shape[2:] == (3,) else _from_image(Image.fromarray(pixels))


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
