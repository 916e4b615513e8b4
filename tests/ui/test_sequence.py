from affray.case.records import MarkKind, Seizure
from affray.core.span import Span
from affray.review.items import Place
from affray.review.sequence import sequence_of
from tests.cases import add
from tests.videos import write_video


def test_from_the_sequence_to_a_compilation(user, review, tmp_path):
    key = add(review, write_video(tmp_path / "ch01_20260314093000.mp4", 120, size=(96, 72)))
    for start, kind in [(10, MarkKind.INCIDENT), (1, MarkKind.BOOKMARK)]:
        review.verdicts.add([Place(key, Span(start, start + 0.5))], kind)
    user.open_case(review)
    user.press("Shift+Q")
    panel = user.station.sequence

    def choose(row):
        user.click(panel.list.viewport(), panel.list.visualItemRect(panel.list.item(row)).center())
        user.press("K")

    choose(0)
    assert user.chosen.kind is MarkKind.BOOKMARK
    user.click(panel.included)
    user.settle()
    assert panel.list.currentRow() == 1 and not panel.included.isChecked()
    choose(0)
    user.click(panel.slow)
    user.go_to(9)
    user.press("Shift+B")
    assert "within an incident" in user.window.statusBar().currentMessage()
    user.go_to(10.2)
    user.press("Shift+B", "T")
    user.type("A blow")
    user.press("Return")
    [event] = sequence_of(review.refresh())
    assert (event.words, event.slow_repeat, event.pictures[0].first) == ("A blow", True, 102)

    user.click(panel.compile)
    user.dialog()
    user.type("R-17")
    user.press("Tab")
    user.type("DC Rahman")
    user.dialog().lead_in.setValue(0)
    user.dialog().lead_out.setValue(0)
    user.type(str(tmp_path / "a.mp4"), into=user.dialog().path)
    user.press("Return")
    user.until(lambda: "a.frames.csv" in user.window.statusBar().currentMessage())
    assert review.case.entries()[-1].fields["who"] == "DC Rahman"
    user.press("Ctrl+R")
    assert not user.dialog().naming.entries and "R-17" in user.dialog().path.text()


def test_one_exhibit_number_for_many_files_keeps_what_differs(user, review, minute):
    keys = [add(review, minute(name)) for name in ("yard.mp4", "gate.mp4")]
    for key, officer in zip(keys, ("PC Lee", "PC Roy"), strict=True):
        review.settings.set_seizure([key], seized_by=officer)
    user.open_case(review)
    user.window.commands.continuity.trigger()
    user.dialog().scope.setCurrentIndex(2)
    user.type("AR/1")
    user.press("Return")
    saved = review.case.refresh().of(Seizure)
    stated = [(saved[key].exhibit_number, saved[key].seized_by) for key in keys]
    assert stated == [("AR/1", "PC Lee"), ("AR/1", "PC Roy")]
