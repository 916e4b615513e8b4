import pytest

from affray.case.alerts import watch_is_running
from affray.case.records import MarkKind
from affray.scan import scanner
from affray.ui.watch.alarm import Alarm
from affray.workflows.watch.plan import parse_source
from tests.watch.watches import RestingPool, RunningWatch, flash_case, yard


@pytest.fixture
def rung(monkeypatch):
    notices = []
    monkeypatch.setattr(Alarm, "showMessage", lambda _, *words: notices.append(words))
    monkeypatch.setattr(scanner, "LocalPool", RestingPool)
    return notices


def test_an_alert_rings_plays_and_is_judged(user, rung, tmp_path, monkeypatch):
    case = flash_case(tmp_path / "case", monkeypatch)
    folder = yard(tmp_path / "inbox" / "gate.mp4", 8, (2, 8)).parent
    user.window.commands.watch.trigger()
    dialog = user.dialog()
    user.type("rtps://guard:hunter2@gate/", into=dialog.sources)
    user.click_button("Start watching")
    assert "not a camera's address" in dialog.problem.text()
    user.type(str(folder), into=dialog.sources)
    user.type(str(case), into=dialog.case)
    user.click_button("Start watching")
    alerts = user.window.alerts.list
    user.until(lambda: alerts.count() and user.station)
    assert rung == [("gate", "Possible glare.")] and not alerts.item(0).icon().isNull()
    user.click(alerts.viewport(), alerts.visualItemRect(alerts.item(0)).center())
    assert user.chosen.topic == "flash"
    user.press("N")
    assert [item.kind for item in user.board.queue()] == [MarkKind.FALSE_ALARM]
    user.window.commands.stop_watch.trigger()
    user.until(user.window.commands.watch.isEnabled)
    assert not watch_is_running(case)

    yard(folder / "door.mp4", 4, (0, 4))
    with RunningWatch(case, parse_source(str(folder))):  # as from the command line
        user.until(lambda: alerts.count() == 2)
    assert [camera for camera, _ in rung] == ["gate", "door"]
