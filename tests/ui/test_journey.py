"""A whole case, worked from the window as an investigator would, with a real kill halfway."""

import multiprocessing
import shutil
from datetime import datetime
from types import SimpleNamespace

import psutil
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QMessageBox, QTreeWidget
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from affray import demo
from affray.case import audit
from affray.case.records import MarkKind
from affray.core.progress import silent
from affray.core.span import Span
from affray.detect.violence import versions
from affray.footage.cutting import Cut, join
from affray.footage.index import read_index
from affray.learn import library
from tests.export.playing import first_clip, pdf_text, play
from tests.ui.user import User


@pytest.fixture
def handed_over(tmp_path, recorder_files):
    """ch01 has a fight across two files, ch02 a clock that is an hour fast, and ch03 damage."""
    (folder := tmp_path / "Market Street").mkdir()
    scene = read_index(demo.scene_path())
    for name, span in {
        "ch01_20260314213000.mp4": Span(0, 16),
        "ch01_20260314213016.mp4": Span(16, 30),
        "ch02_20260314223000.mp4": Span(0, 9),
    }.items():
        cuts = [Cut(scene, scene.frames_in(span))]
        join(cuts, folder / name, scene.size, sound=True, progress=silent)
    shutil.copy(recorder_files / "damaged-middle.mp4", folder / "ch03_20260314213000.mp4")
    (folder / "readme.txt").write_text("Use the player on this disc.", encoding="utf-8")
    return folder


def drag_across(user, picture, one, other):
    """Between two places, given as shares of the picture."""
    frame = picture.frame_rect()
    ends = (QPointF(x * frame.width(), y * frame.height()) for x, y in (one, other))
    user.drag(picture, *((frame.topLeft() + end).toPoint() for end in ends))


def mark(user, start, end, key):
    user.go_to(start)
    user.press("I")
    user.go_to(end)
    user.press("O", key)


def first_sitting(folder, reached_the_end):
    """In a process of its own, which is killed straight after the last verdict."""
    qt_api.set_qt_api("pyside6")
    QApplication([])
    user = User(SimpleNamespace(addWidget=id, waitUntil=QtBot(None).waitUntil))
    user.drop(folder)
    user.until(lambda: user.station and user.station.controller.summary.unread == 0)
    user.press("K", "Ctrl+I")
    user.type("CR/0412")
    user.press("Return")

    # While it scans: ch02's clock, and a zone over its shop window.
    user.press("C", "Ctrl+T")
    user.type("1:00:00")
    user.press("Return", "Z")
    user.until(lambda: user.station.wall.active.image)
    drag_across(user, user.station.wall.active, (0.1, 0.05), (0.3, 0.2))
    user.settle()

    user.until(lambda: not user.station.controller.summary.unscanned)
    user.click_row([len(item.parts) for item in user.rows].index(2))
    user.press("T")
    user.type("=First blow")
    user.press("Return", "Y", "K")

    user.press("Q")
    user.click_entry(user.station.footage.tree.topLevelItem(1).child(0))
    mark(user, 0.5, 3, "N")
    mark(user, 4, 8, "Y")
    reached_the_end.touch()
    psutil.Process().kill()


def test_from_a_folder_to_a_verified_package(user, handed_over, tmp_path):
    sitting = multiprocessing.get_context("spawn").Process(
        target=first_sitting, args=(handed_over, tmp_path / "killed")
    )
    sitting.start()
    sitting.join()
    assert (tmp_path / "killed").exists()

    # All the work is there, and the library catches up with it.
    user.quit()
    user.start()
    recent = user.window.welcome.findChild(QTreeWidget)
    user.until(recent.isVisible)
    user.click_entry(recent.topLevelItem(0))
    user.until(lambda: user.station)
    fight, missed = sorted(
        user.board.queue(kinds=[MarkKind.INCIDENT]), key=lambda item: -len(item.parts)
    )
    second = user.board.sources[missed.recording]
    assert second.clock.corrected(0) == datetime(2026, 3, 14, 21, 30)
    assert len(second.camera.zones) == 1
    assert "could not be read in full" in user.station.notices.case.words.text()
    user.until(lambda: sorted(clip.incident for clip in library.clips()) == [False] + [True] * 3)

    user.window.commands.learn.trigger()
    user.click_button("Learn now")
    user.until(lambda: user.dialog().heading.text() and user.dialog().learn.isEnabled())
    assert "Reference fights found" in user.dialog().words.text()
    user.click_button("Use the active model")
    user.until(lambda: user.board.scorings["violence"].model.path == versions.active_model_path())

    # A bystander is hidden in the missed incident.
    user.click_row(user.rows.index(missed))
    user.press("X")
    user.until(lambda: user.dialog().canvas.image)
    drag_across(user, user.dialog().canvas, (0.4, 0.4), (0.6, 0.8))
    user.click_button("Save")
    user.click_button("Clear them unseen")

    package = tmp_path / "package"
    user.press("Ctrl+E")
    user.type(str(package), into=user.dialog().path)
    user.press("Return")

    # The fight has to be cleared too before the package goes out.
    user.until(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
    user.click_button("Open in the editor")
    user.until(lambda: user.dialog().canvas.image)
    user.click_button("Save")
    user.click_button("Clear them unseen")
    seal = user.read_message().split()[-1]
    report = pdf_text(package / "report.pdf")
    for fact in ("CR/0412", "=First blow", "ahead by 1:00:00", "Unreadable", "not footage: 1 file"):
        assert fact in report
    hidden, whole = (play(path).pictures for path in sorted(package.glob("clips/*")))
    assert max(picture[160:270, 270:370].max() for picture in hidden) < 8
    assert len(whole) >= fight.length * demo.RATE
    assert audit.first_break(user.station.controller.review.case.entries()) is None

    def verdict_on_package():
        user.window.commands.verify.trigger()
        user.choose_folder(package)
        return user.read_message()

    assert verdict_on_package().endswith(seal)
    first_clip(package).write_bytes(b"another clip")
    assert "changed: clips/incident-001_" in verdict_on_package()
