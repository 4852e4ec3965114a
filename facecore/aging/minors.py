"""A child's face is never put on an adult's body."""

ADULT_AGE = 18


def youngest_in_whole_photo(face_age: float) -> float:
    """Return the age below which a face is shown only as a head-and-neck portrait."""
    return min(face_age, ADULT_AGE)
