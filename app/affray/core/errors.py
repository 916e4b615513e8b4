"""Errors whose message is fit to show to a user."""


class AffrayError(Exception):
    """Something that the user can understand or fix. The message names the cause."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
