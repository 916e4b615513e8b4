from PySide6.QtWidgets import QApplication, QMessageBox
from shiboken6 import ownedByPython

from affray.core.span import Span
from affray.export import package
from affray.review.items import Place
from affray.ui.export.clip import ClipDialog
from affray.ui.export.report import PackageDialog, ReportDialog
from affray.ui.export.still import StillDialog
from tests.export.playing import pdf_text, play
from tests.ui.export.dialogs import press


def test_the_clip_dialog_says_what_the_clip_will_hold(qtbot, window, review, place, save, tmp_path):
    dialog = ClipDialog(window, review, [place])
    dialog.lead_out.setKeyboardTracking(False)
    for typed, seconds in [("1m30s", 90), ("9" * 400, 90), ("0:01", 1)]:
        dialog.lead_out.selectAll()
        qtbot.keyClicks(dialog.lead_out, typed)
        dialog.lead_out.interpretText()
        assert dialog.lead_out.value() == seconds
    dialog.lead_in.setValue(0.5)
    qtbot.waitUntil(lambda: "frames 25 to 49" in dialog.holds.text())
    dialog.form.setCurrentIndex(1)
    qtbot.waitUntil(lambda: "frames 20 to 49" in dialog.holds.text())
    save(dialog, tmp_path / "a.mp4")
    assert len(play(tmp_path / "a.mp4").pictures) == 30


def test_qt_owns_every_widget_of_a_dialog(window, review, place):
    """One that Python owns can crash the window as the dialog closes: see `Form.field_row`."""
    dialogs = [ClipDialog(window, review, [place]), PackageDialog(window, review)]
    inside = [it for it in QApplication.allWidgets() if it.window() in dialogs]
    assert inside and not list(filter(ownedByPython, inside))


def test_a_dialog_grows_to_show_all_of_its_text(qtbot, window, review, place):
    dialog = StillDialog(window, review, place.recording, 1.0)
    dialog.open()
    dialog.show_problem("A long explanation. " * 40)
    words = dialog.problem
    qtbot.waitUntil(lambda: words.height() >= words.heightForWidth(words.width()))


def test_the_clip_dialog_stays_open_on_damage(
    qtbot, window, review, recorder_files, save, tmp_path
):
    [key] = review.add([recorder_files / "damaged-middle.mp4"]).recordings.values()
    dialog = ClipDialog(window, review, [Place(key, Span(6, 14))])
    qtbot.waitUntil(lambda: "damaged" in dialog.problem.text())
    save(dialog, tmp_path / "a.mp4", wait=False)
    assert dialog.isVisible()


def test_a_file_is_replaced_only_after_asking(qtbot, window, review, place, save, tmp_path):
    (path := tmp_path / "a.png").write_bytes(b"mine")
    dialog = StillDialog(window, review, place.recording, 1.0)
    save(dialog, path, wait=False)
    assert path.read_bytes() == b"mine"
    press(dialog.findChild(QMessageBox), "Replace")
    qtbot.waitUntil(lambda: str(path) in window.statusBar().currentMessage())
    assert path.read_bytes().startswith(b"\x89PNG")


def test_a_source_is_not_offered_for_replacing(window, review, place, save, tmp_path):
    dialog = ClipDialog(window, review, [place])
    save(dialog, tmp_path / "face.mp4", wait=False)
    assert "never overwritten" in dialog.problem.text()


def test_report_and_package(qtbot, window, review, place, save, tmp_path):
    dialog = ReportDialog(window, review)
    dialog.tables.setChecked(True)
    save(dialog, tmp_path / "a.pdf")
    assert "Incident 1" in pdf_text(tmp_path / "a.pdf")
    assert (tmp_path / "a tables/incidents.csv").exists()
    dialog = PackageDialog(window, review)
    assert dialog.path.text().startswith(str(tmp_path))
    save(dialog, tmp_path / "out", wait=False)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None, timeout=20_000)
    found = package.verify(tmp_path / "out")
    said = window.findChild(QMessageBox).text()
    assert found.intact and found.seal in said and found.fingerprint in said
