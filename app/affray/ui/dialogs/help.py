"""The list of keys, and what Affray is."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QMenu, QWidget

from affray.ui.messages import inform
from affray.ui.widgets import STRETCH, column, label, row

_LINES_IN_A_COLUMN = 25
_MOUSE = (
    "On the picture, scroll to zoom and drag to pan. On the timeline, scroll to zoom, "
    "Shift+scroll to pan, and drag the ends of the selected flag to trim it."
)


class KeysDialog(QDialog):
    """Lists the keyboard shortcuts. They are read from the menus, so they are never out of date."""

    def __init__(self, parent: QWidget, menus: list[QMenu]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns: list[QFormLayout] = []
        for menu in menus:
            keyed = [action for action in menu.actions() if not action.shortcut().isEmpty()]
            if not columns or columns[-1].rowCount() + len(keyed) > _LINES_IN_A_COLUMN:
                columns.append(QFormLayout())
                columns[-1].setVerticalSpacing(4)
                columns[-1].setLabelAlignment(Qt.AlignmentFlag.AlignRight)
            columns[-1].addRow(label(menu.title().replace("&", ""), "heading"))
            for action in keyed:
                key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                columns[-1].addRow(label(key, "key"), label(action.text().removesuffix("…")))
        lists = row(*(column(each, STRETCH) for each in columns), spacing=20)
        self.setLayout(column(lists, label(_MOUSE, "muted", wrap=True), margin=18, spacing=14))


def show_about(parent: QWidget) -> None:
    inform(
        parent,
        f"Affray {version('affray')}\n\nAffray finds violence in recorded CCTV. A flag is a "
        "suggestion, never a finding, and the model misses some fights.\n\nIt works offline and "
        "never changes footage.",
        "About Affray",
    )
