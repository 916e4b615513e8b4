"""Asking for the reference and the reviewer in an export dialog, until the case has them."""

from PySide6.QtWidgets import QLineEdit

from affray.review.continuity import is_named
from affray.review.session import Review
from affray.ui.dialogs.form import Form


class NamingFields:
    def __init__(self, form: Form, review: Review) -> None:
        self._review = review
        details = review.case.records.details
        wanted = {
            "reference": ("Case reference", not details.reference),
            "reviewer": ("Your name", not is_named(details)),
        }
        self.entries = {
            field: form.field(name, QLineEdit(placeholderText="For captions, reports and the log"))
            for field, (name, lacking) in wanted.items()
            if lacking
        }

    def save(self) -> None:
        typed = {field: entry.text().strip() or None for field, entry in self.entries.items()}
        self._review.settings.describe(**typed)
