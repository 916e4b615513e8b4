"""Offering the names of a case's people wherever one might be typed."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu

from affray.case.case import Case
from affray.case.store import Records
from affray.review.identifying import LONGEST_LABEL, people_of
from affray.ui import theme
from affray.ui.dialogs.form import pick_or_type


def name_box(records: Records, name: str = "") -> QComboBox:
    """A name that is typed into it is a new person's."""
    box = pick_or_type([it.person_name for it in people_of(records)], name)
    if line := box.lineEdit():
        line.setPlaceholderText("Nobody, or a name such as Male 1")
        line.setMaxLength(LONGEST_LABEL)
    return box


def offer_names(note: QLineEdit, case: Case) -> None:
    """Give a note a button that puts a person's name into it."""

    def offer() -> None:
        menu = QMenu(note)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name in (person.person_name for person in people_of(case.records)):
            menu.addAction(name.replace("&", "&&"), partial(note.insert, f"{name} "))
        if menu.isEmpty():
            menu.addAction("Nobody is named yet: see People in the Identify menu").setEnabled(False)
        note.setFocus()
        menu.popup(note.mapToGlobal(note.rect().bottomLeft()))

    trailing = QLineEdit.ActionPosition.TrailingPosition
    action = note.addAction(theme.icon("account-outline", theme.MUTED), trailing)
    action.setText("Name a person")
    action.triggered.connect(offer)
