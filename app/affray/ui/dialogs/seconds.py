"""A field for a length of time."""

from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox

from affray.core.errors import AffrayError
from affray.core.timecode import parse_time


class SecondsBox(QDoubleSpinBox):
    """Shows seconds, and also takes `1:30` and `1m30s`."""

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            fits = self.minimum() <= self.valueFromText(text) <= self.maximum()
        except AffrayError:  # still being typed
            fits = False
        return (
            QValidator.State.Acceptable if fits else QValidator.State.Intermediate,
            text,
            position,
        )

    def valueFromText(self, text: str) -> float:
        typed = text.removesuffix(self.suffix())
        return parse_time(typed.replace(self.locale().decimalPoint(), "."))
