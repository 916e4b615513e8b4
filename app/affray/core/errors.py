"""Errors whose message is fit to show to a user."""

from pathlib import Path


class AffrayError(Exception):
    """Something that the user can understand or fix. The message names the cause."""


class NewerFormat(AffrayError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was written by a newer Affray. Update Affray to open it.")


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
