"""The window with a second topic, and with a case that an earlier version scanned."""

from affray.case import models
from affray.case.records import MarkKind
from tests.cases import Motion, add
from tests.released.samples import EXPECTED, copy_of
from tests.toy import flash


def test_the_filter_the_slider_and_the_keys_follow_the_chosen_topic(
    user, review, tmp_path, monkeypatch
):
    flash.register(monkeypatch)
    add(review, flash.write_flash(tmp_path / "yard.mp4"), Motion(9, 17, 0.9))
    models.choose(review.case, "flash")
    user.open(review.case.folder)
    user.until(lambda: user.board.left == 2)
    box = user.station.queue.topic
    user.pick(box, "Glare")
    assert box.isVisible() and [item.topic for item in user.station.queue.rows.items] == ["flash"]
    user.press("Ctrl+Up")
    user.until(lambda: user.board.scorings["flash"].threshold is not None)
    assert user.board.scorings["violence"].threshold is None
    user.press("Down")
    assert "Glare" in user.station.verdict_bar.title.text()
    user.press("N")
    marks = review.case.refresh().marks.values()
    assert [(mark.topic, mark.kind) for mark in marks] == [("flash", MarkKind.FALSE_ALARM)]


def test_a_case_whose_model_is_gone_keeps_its_flags_and_offers_a_new_scan(user, plain, tmp_path):
    sample = copy_of(tmp_path)
    user.open(sample / "case", sample / "footage")
    notice = user.station.notices.outdated
    user.until(notice.isVisible)
    assert "affray-1" in notice.words.text()
    assert user.board.left == len(EXPECTED["case"]["open_flags"])
    marks = user.board.inputs.records.marks
    user.window.commands.rescan.trigger()
    user.click_button("Scan again")
    user.until(lambda: user.board.scorings["violence"].model.name == "plain")
    user.until(lambda: all(it.finished for it in user.board.sources.values()))
    user.until(notice.isHidden)
    assert user.board.inputs.records.marks == marks
