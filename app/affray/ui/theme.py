"""The dark theme: colours, icons and the style sheet."""

from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QImage, QPalette
from PySide6.QtWidgets import QApplication

from affray.core.places import RESOURCES

SCREEN = QColor("#0b0d10")
BASE = QColor("#13161b")
PANEL = QColor("#1a1e25")
RAISED = QColor("#262c36")
LINE = QColor("#343c49")
TEXT = QColor("#e3e7ee")
MUTED = QColor("#97a1b1")
FAINT = QColor("#5d6777")
ACCENT = QColor("#5aa7ff")
SELECTED = QColor("#22364f")
AMBER = QColor("#f2b441")
RED = QColor("#f4675f")
GREEN = QColor("#58c08d")
TEAL = QColor("#4fd6d2")
VIOLET = QColor("#b497f5")


def faded(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)


def icon(name: str, colour: QColor = TEXT) -> QIcon:
    """One of the Material Design Icons."""
    return _icon(name, colour.name())


@cache
def _icon(name: str, colour: str) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=FAINT)


@cache
def symbol(name: str) -> QImage:
    """A dark icon as an image that any thread can paint. Call this on the window's thread first."""
    return icon(name, SCREEN).pixmap(32, 32).toImage()


def font(pixels: int, *, bold: bool = False) -> QFont:
    """The window's typeface, with digits of one width so that a running time does not jitter."""
    result = QFont(QApplication.font())
    result.setPixelSize(pixels)
    result.setBold(bold)
    result.setFeature(QFont.Tag("tnum"), 1)
    return result


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    typeface = app.font()
    typeface.setFamilies(["Segoe UI", "Inter", "Noto Sans", typeface.family()])
    typeface.setPixelSize(13)
    app.setFont(typeface)
    app.setPalette(_palette())
    colours = {name: value.name() for name, value in globals().items() if isinstance(value, QColor)}
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(colours, RESOURCES=RESOURCES.as_posix()))
    app.setWindowIcon(QIcon(str(RESOURCES / "affray.svg")))


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(RAISED, PANEL)
    for colour, roles in [
        (TEXT, [role.WindowText, role.Text, role.ButtonText, role.HighlightedText]),
        (BASE, [role.Base, role.AlternateBase]),
        (SELECTED, [role.Highlight]),
        (ACCENT, [role.Accent, role.Link]),
        (MUTED, [role.PlaceholderText]),
    ]:
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, FAINT)
    return palette
