"""The one error that users see."""


class FacecoreError(Exception):
    """Something a user can get wrong, with a message fit to show them."""
