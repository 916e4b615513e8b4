"""Sending stored alerts on. Each is owed to an outlet until that has confirmed it."""

import threading

from affray.case.alerts import Alert
from affray.case.case import Case
from affray.core.errors import AffrayError
from affray.workflows.watch.outlets import Outlet, Rejected, as_document

FIRST_RETRY, LONGEST_RETRY = 1.0, 30.0  # seconds


class Delivery(threading.Thread):
    """A thread for each outlet, so that a slow one holds up neither the scan nor the other."""

    def __init__(self, case: Case, outlet: Outlet) -> None:
        super().__init__(daemon=True)
        self.trouble = ""
        self.outlet = outlet
        self._case = case
        self._news, self._stopping = threading.Event(), False

    def wake(self) -> None:
        self._news.set()

    def stop(self) -> None:
        """What is still owed gets one more try, unless the outlet is failing."""
        self._stopping = True
        self.wake()
        self.join()

    def run(self) -> None:
        pause = FIRST_RETRY
        while True:
            self._news.clear()
            last_round = self._stopping
            if last_round and self.trouble:
                return
            self.trouble = self._send_all()
            if last_round:
                return
            self._news.wait(pause if self.trouble else None)
            pause = min(2 * pause, LONGEST_RETRY) if self.trouble else FIRST_RETRY

    def _send_all(self) -> str:
        """Returns any trouble. One alert that is rejected does not hold up the rest."""
        trouble, kind = "", self.outlet.kind
        owed = [it for it in self._case.records.of(Alert).values() if kind in it.owed]
        for alert in sorted(owed, key=lambda it: it.at):
            try:
                self._send(alert)
            except AffrayError as error:
                trouble = f"{error} Alerts are kept, and will be sent again."
                if self._stopping or not isinstance(error, Rejected):
                    break
        return trouble

    def _send(self, alert: Alert) -> None:
        assert self._case.folder
        self.outlet.send(as_document(alert, self._case.folder))
        with self._case.change() as change:
            owed = change.before.of(Alert)[alert.id].owed
            change.update(alert, owed=tuple(it for it in owed if it != self.outlet.kind))
            change.log("alert sent", alert=alert.id, to=self.outlet.kind)
