"""Strips above the picture for what the reviewer must not overlook."""

from collections import defaultdict
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from affray.case.records import Presence
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.messages import complain, first_lines
from affray.ui.player.playhead import Playhead
from affray.ui.player.zones import ZoneTool
from affray.ui.widgets import button, column, icon_button, label, row
from affray.ui.wording import counted, trouble

_ALTERED = "This case does not agree with its audit log."
_RISK = "Your work is saved, even if playing this file closes Affray."


class Notice(QFrame):
    """Once dismissed, it stays away until it has something else to say."""

    def __init__(
        self,
        offer: str,
        accept: Callable[[], object],
        tone: str = "warning",
        optional: bool = False,
    ) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.setProperty("tone", tone)
        self._dismissed: set[str] = {""}
        self.words = label(wrap=True)
        layout = row(button(offer, accept, "quiet"))
        if optional or tone == "warning":
            layout.addWidget(icon_button("close", "Dismiss", self._dismiss))
        layout.insertWidget(0, self.words, 1)
        layout.setContentsMargins(12, 3, 6, 3)
        self.setLayout(layout)
        for child in self.findChildren(QWidget):
            if child is not self.words:
                child.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.hide()

    def say(self, words: str) -> None:
        self.words.setText(words)
        self.setVisible(words not in self._dismissed)

    def _dismiss(self) -> None:
        self._dismissed.add(self.words.text())
        self.hide()


class Notices(QWidget):
    footage_wanted = Signal()

    def __init__(
        self, controller: CaseController, playhead: Playhead, zones: ZoneTool, actions: Actions
    ) -> None:
        super().__init__()
        self._controller, self._playhead = controller, playhead
        self._alterations: list[str] = []
        self.altered = Notice("Details…", self._list_alterations, "severe")
        controller.checked.connect(self._about_alterations)
        self.lost = Notice("Find it…", actions.relink.trigger, "severe")
        self.case = Notice("Show", self.footage_wanted.emit)
        self.recording = Notice("Details…", actions.recording.trigger)
        self.barred = Notice(
            "Play it anyway", lambda: controller.risk(playhead.slot.source), "hint"
        )
        self.outdated = Notice("Scan again", actions.rescan.trigger)
        controller.rescan_offered.connect(self.outdated.say)
        self.networks = Notice("Install", actions.install_networks.trigger, "hint", optional=True)
        zone = Notice("Finish", zones.finish, "hint")
        warnings = self.altered, self.lost, self.case, self.outdated, self.recording
        self.setLayout(column(*warnings, self.barred, self.networks, zone, spacing=1))
        zones.changed.connect(lambda: zone.say(zones.help if zones.sketch else ""))
        controller.changed.connect(self._refresh)
        playhead.jumped.connect(self._about_the_recording)
        self._refresh()

    def _refresh(self) -> None:
        summary, lost = self._controller.summary, defaultdict(list)
        for source in summary.lost:
            if source.id not in summary.board.inputs.records.replaced:  # the new one has a warning
                lost[source.recording.presence].append(source.path.name)
        self.lost.say("\n".join(f"{_first_of(names)}: {why.advice}" for why, names in lost.items()))
        alone = len(summary.board.sources) == 1  # then the recording's own notice says it all
        count = len(summary.board.left_out.refused) + (0 if alone else summary.faulty)
        warning = f"{counted(count, 'file')} could not be read in full, and may hide an incident."
        self.case.say(warning if count else "")
        self._about_the_recording()

    def _about_alterations(self, found: list[str]) -> None:
        self._alterations = found
        self.altered.say(f"{_ALTERED} {found[0]}" if found else "")

    def _list_alterations(self) -> None:
        advice = "Every report will say so. Restore the case from a backup, if you have one."
        complain(self, f"{first_lines(self._alterations, 20)}\n\n{advice}", _ALTERED.rstrip("."))

    def _about_the_recording(self) -> None:
        source = self._playhead.slot.source
        readable = source.recording.presence is Presence.PRESENT and source.recording.facts
        notes = [trouble(source), *source.warnings] if readable else []
        self.recording.say(" ".join(filter(None, notes)))
        self.barred.say(_RISK if readable and self._controller.barred(source) else "")


def _first_of(names: list[str]) -> str:
    return names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
