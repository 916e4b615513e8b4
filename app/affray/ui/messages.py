"""Telling and asking the user things. Names and notes in a message stay plain text."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from affray.core.errors import AffrayError


def explain(error: BaseException) -> str:
    """The message to show the user for an error. An unexpected error is also logged in full."""
    if isinstance(error, AffrayError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(filter(None, [str(error.filename or ""), error.strerror]))
    logging.getLogger("affray").error("Unexpected error", exc_info=error)
    return f"Affray met an error that it did not expect ({type(error).__name__}: {error})."


def complain(parent: QWidget, message: str, title: str = "Affray") -> None:
    _box(parent, title, message, QMessageBox.Icon.Warning).open()


def inform(parent: QWidget, message: str, title: str = "Affray") -> None:
    _box(parent, title, message, QMessageBox.Icon.NoIcon).open()


def first_lines(lines: Sequence[str], most: int = 8) -> str:
    """As much of a list as a message has room for."""
    more = [f"And {len(lines) - most:,} more."] if len(lines) > most else []
    return "\n".join([*lines[:most], *more])


def confirm(parent: QWidget, question: str, action: str, then: Callable[[], object]) -> None:
    """Ask, and call `then` if the user presses the button named `action`."""
    ask(parent, action, question, {action: then})


def ask(
    parent: QWidget, title: str, question: str, answers: Mapping[str, Callable[[], object]]
) -> None:
    """Offer a button for each answer, and Cancel, which is the default."""
    box = _box(parent, title, question, QMessageBox.Icon.NoIcon)
    for text, then in answers.items():
        pressed = box.addButton(text, QMessageBox.ButtonRole.AcceptRole).clicked
        pressed.connect(lambda _=False, then=then: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def _box(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def choose_files(parent: QWidget, title: str, then: Callable[[list[Path]], object]) -> None:
    """No filter by extension: recorders name their files as they please."""
    _choose(parent, title, QFileDialog.FileMode.ExistingFiles, then)


def choose_folder(parent: QWidget, title: str, then: Callable[[list[Path]], object]) -> None:
    _choose(parent, title, QFileDialog.FileMode.Directory, then)


def _choose(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, then: Callable[[list[Path]], object]
) -> None:
    dialog = QFileDialog(parent, title, fileMode=mode)
    dialog.setOption(QFileDialog.Option.ReadOnly)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
    dialog.open()
