"""Asking what to watch. Nothing that is typed here is remembered, since it may hold a password."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QPlainTextEdit, QWidget

from affray.case.store import case_folder
from affray.core.errors import AffrayError
from affray.core.places import home
from affray.ui.dialogs.form import Form
from affray.ui.messages import choose_folder
from affray.ui.widgets import button
from affray.workflows.watch.outlets import Webhook
from affray.workflows.watch.plan import WatchPlan, parse_source


class WatchDialog(Form):
    def __init__(
        self, parent: QWidget, case: Path | None, start: Callable[[WatchPlan], object]
    ) -> None:
        super().__init__(parent, "Watch folders or cameras", "Start watching", 620)
        self._start = start
        self.sources = QPlainTextEdit(tabChangesFocus=True)
        self.sources.setPlaceholderText("One on each line: a folder, or Gate=rtsp://user@host/path")
        self.sources.setAccessibleName("Sources")
        self.sources.setFixedHeight(76)
        self.field_row(
            "Sources", self.sources, self._chooser("Add a folder…", self.sources.appendPlainText)
        )
        self.password = self.field(
            "Cameras' password", QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        )
        self.case = self._folder("Case")
        self.case.setText(str(case or home("cases") / f"{datetime.now():%Y-%m-%d-%H%M%S}-watch"))
        self.record = self._folder("Record cameras in", "The case's folder")
        self.hours = self.field("Delete recordings", QDoubleSpinBox(decimals=0, maximum=99_999))
        self.hours.setSpecialValueText("Never")
        self.hours.setPrefix("After ")
        self.hours.setSuffix(" hours, unless they have an alert, verdict or bookmark")
        self.alerts_file = self.field("Add alerts to a file", QLineEdit(placeholderText="None"))
        self.webhook = self.field("Post alerts to", QLineEdit(placeholderText="Nowhere"))
        self.say(
            "An alert is a suggestion, and some fights are missed. This is not a safety system."
        )

    def submit(self) -> None:
        lines = [line.strip() for line in self.sources.toPlainText().splitlines() if line.strip()]
        case, webhook = _path(self.case), self.webhook.text().strip()
        if not (lines and case):
            raise AffrayError("Name at least one folder or camera, and a folder for the case.")
        plan = WatchPlan(
            case=case_folder(case),
            sources=list(dict.fromkeys(parse_source(it, self.password.text()) for it in lines)),
            record=_path(self.record),
            alerts_file=_path(self.alerts_file),
            webhook=Webhook(webhook) if webhook else None,
            keep_hours=self.hours.value() or None,
        )
        self._start(plan)

    def _folder(self, name: str, default: str = "") -> QLineEdit:
        line = QLineEdit(placeholderText=default)
        line.setAccessibleName(name)
        self.field_row(name, line, self._chooser("Choose…", line.setText))
        return line

    def _chooser(self, text: str, take: Callable[[str], object]) -> QWidget:
        return button(
            text, lambda: choose_folder(self, "Choose a folder", lambda it: take(str(it[0])))
        )


def _path(line: QLineEdit) -> Path | None:
    return Path(text).expanduser().absolute() if (text := line.text().strip()) else None
