"""Asking what the network's boxes are to cover."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from affray.core.errors import AffrayError
from affray.export.finding import Hiding
from affray.networks import store
from affray.networks.catalogue import DETR
from affray.ui.dialogs.form import Form
from affray.ui.widgets import choice


class HideDialog(Form):
    def __init__(self, parent: QWidget, then: Callable[[Hiding], object]) -> None:
        super().__init__(parent, "Hide everyone", "Find people", width=440)
        self.say(
            "A network puts a box on each person that it finds in this view. You then click those "
            "who stay visible. It can miss people, so play the view afterwards."
        )
        options = [("Whole figures", False), ("Heads", True)]
        self.cover = self.field("Cover", choice("Cover", options))
        self.vehicles = self.field("Also", QCheckBox("Vehicles"))
        self.accepted.connect(
            lambda: then(Hiding(self.cover.currentData(), self.vehicles.isChecked()))
        )

    def submit(self) -> None:
        if not store.is_installed(DETR):
            raise AffrayError("This needs the networks. Install them from the Learn menu.")
