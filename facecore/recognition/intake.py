"""Enrol a photo that nobody is looking at, as a batch must."""

from facecore.errors import FacecoreError
from facecore.face.finder import require_faces
from facecore.photo import PhotoSource
from facecore.recognition.gallery import Gallery

BYSTANDER_SHARE = 0.6  # of the largest face's height; a second face any larger might be the one meant


def enrol_photo(gallery: Gallery, name: str, photo: PhotoSource) -> str | None:
    """Enrol the photo's subject, or return why the photo was skipped."""
    try:
        subject, *others = require_faces(photo)
        if others and others[0].frame.scale > BYSTANDER_SHARE * subject.frame.scale:
            return f"This photo shows {len(others) + 1} faces. Crop it to the one that is meant."
        return None if gallery.enrol(name, subject) else "This photo is already in the gallery."
    except FacecoreError as error:
        return str(error)
