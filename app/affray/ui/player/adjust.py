"""Brightness and contrast, which change the view, and a still only if the reviewer says so."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QSlider, QWidget

from affray.core.treatment import Tone
from affray.ui.widgets import STRETCH, button, column, label, row


class AdjustDialog(QDialog):
    changed = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.setWindowTitle("Brightness and contrast")
        form = QFormLayout()
        self._sliders = []
        for name in ("Brightness", "Contrast"):
            slider = QSlider(Qt.Orientation.Horizontal)
            slider.setRange(-100, 100)
            slider.setSingleStep(5)
            slider.setAccessibleName(name)
            slider.valueChanged.connect(self._announce)
            form.addRow(label(name), slider)
            self._sliders.append(slider)
        note = label("Clips stay as recorded. A still can be as shown.", "muted")
        buttons = row(STRETCH, button("Reset", self._reset), button("Close", self.close))
        self.setLayout(column(form, note, buttons, margin=16, spacing=10))

    def show_beside(self, picture: QWidget) -> None:
        """Open in a corner of the picture, so as to cover little of it."""
        self.adjustSize()
        self.move(picture.mapToGlobal(QPoint(picture.width() - self.width() - 12, 12)))
        self.show()
        self.activateWindow()

    def _announce(self) -> None:
        self.changed.emit(Tone(*(slider.value() for slider in self._sliders)))

    def _reset(self) -> None:
        for slider in self._sliders:
            slider.setValue(0)
