"""Stills, pointers and people, as a reviewer works them."""

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu

from affray.case.identification import KeptStill, PointerKind, SavedPointer
from affray.case.records import MarkKind
from affray.core.span import Span
from affray.export.redaction import Mask
from affray.review.items import Place
from affray.ui.export.still import StillDialog
from affray.ui.identify.gallery import AppealDialog, StillGallery
from affray.ui.identify.people import PeopleDialog, PersonForm
from affray.ui.identify.pointer_editor import PointerEditor
from affray.ui.identify.still_editor import StillEditor
from tests.cases import add
from tests.export.faces import face_at, later_scene, point_at_face, scene
from tests.export.playing import pdf_pictures
from tests.ui.export.dialogs import drag
from tests.ui.user import pixels
from tests.videos import write_video


def dialog(user, kind):
    user.until(lambda: isinstance(QApplication.activeModalWidget(), kind))
    found = user.dialog()
    if isinstance(found, StillEditor | PointerEditor):
        user.until(lambda: found.pixels is not None)
    return found


def stop_at(user, review, time):
    user.open_case(review)
    user.press("K")
    user.go_to(time)
    user.frame()


def export(user, form, path):
    user.type(str(path), into=form.path)
    user.press("Return")
    user.until(lambda: str(path) in user.window.statusBar().currentMessage())


def around(number):
    x, y, width, height = face_at(number)
    return (x, y), (x + width, y + height)


def stored(review, kind):
    return list(review.case.refresh().of(kind).values())


@pytest.fixture
def key(review, tmp_path):
    def draw(number, size):
        return scene(number) if number == 16 else cv2.blur(scene(number), (3, 1))

    return add(review, write_video(tmp_path / "ch1_20260314100000.mp4", 30, draw=draw))


def test_a_still_is_what_is_on_screen(user, review, key, tmp_path):
    stop_at(user, review, 1)
    view = user.station.wall.active
    view.zoom_by(4)
    user.frame()
    on_screen = pixels(view.grab().toImage())
    user.press("S")
    export(user, dialog(user, StillDialog), tmp_path / "a.png")
    still = cv2.imread(str(tmp_path / "a.png"))[..., ::-1]
    assert np.abs(cv2.resize(on_screen, still.shape[1::-1]).astype(int) - still).mean() < 3
    [kept] = stored(review, KeptStill)
    assert kept.frame == 10 and kept.path.keys[0].height == 36


def test_from_the_sharpest_frame_to_an_appeal_sheet(qtbot, user, review, key, tmp_path):
    stop_at(user, review, 1)
    user.press("Shift+S")
    editor = dialog(user, StillEditor)
    drag(qtbot, editor.canvas, *around(10))
    user.press("F")
    user.until(lambda: editor.number == 16 and editor.canvas.isEnabled())
    user.type("Male 1", into=editor.person.lineEdit())
    user.click_button("Keep for")
    [kept] = stored(review, KeptStill)
    assert np.abs(np.subtract(kept.path.keys[0], (16, *face_at(16)))).max() <= 1
    user.press("Ctrl+Shift+S")
    gallery = dialog(user, StillGallery)
    user.click_button("Edit")
    dialog(user, StillEditor).brightness.setValue(20)
    user.click_button("Keep for")
    assert [(it.id, it.tone.brightness) for it in stored(review, KeptStill)] == [(kept.id, 20)]
    assert gallery.list.item(0).text() == "Still 1: Male 1"
    user.click_button("Appeal")
    export(user, dialog(user, AppealDialog), tmp_path / "a.pdf")
    assert len(pdf_pictures(tmp_path / "a.pdf")) == 1


def test_a_pointer_follows_someone_into_the_next_file(qtbot, user, review, key, tmp_path):
    later = add(review, write_video(tmp_path / "ch1_20260314100003.mp4", 30, draw=later_scene))
    review.verdicts.add([Place(key, Span(2, 3)), Place(later, Span(0, 1))], MarkKind.INCIDENT)
    stop_at(user, review, 2.5)
    before = pixels(user.station.wall.active.image)
    user.press("W")
    editor = dialog(user, PointerEditor)
    drag(qtbot, editor.canvas, *around(25))
    user.type("Male 1", into=editor.person.lineEdit())
    user.press("Return", "F")
    user.until(lambda: editor.canvas.isEnabled() and editor.position == 59)
    user.press("Del", "Ctrl+Z")
    user.click_button("Save")
    assert "you have not seen" in user.dialog().text() and not stored(review, SavedPointer)
    user.click_button("Play them")
    user.until(lambda: editor.position < 59)
    user.until(lambda: editor.position == 59)
    user.click_button("Save")
    first, second = stored(review, SavedPointer)
    assert (first.path.frames, second.path.frames) == (range(25, 30), range(30))
    assert first.person == second.person != ""
    box = Mask.load(second.path, review.index(later).shape).box_at(20)
    assert np.abs(np.subtract(box, face_at(50))).max() <= 2
    user.until(lambda: not np.array_equal(pixels(user.station.wall.active.image), before))


def test_only_what_was_edited_is_saved(qtbot, user, review, key):
    point_at_face(review, key, PointerKind.CIRCLE, range(5, 20))
    stop_at(user, review, 1)
    user.press("W")
    editor = dialog(user, PointerEditor)
    other_window = point_at_face(review, key, PointerKind.ARROW, range(3), "Male 2")
    qtbot.mouseClick(
        editor.list.viewport(),
        Qt.MouseButton.LeftButton,
        pos=editor.list.visualItemRect(editor.list.item(0)).center(),
    )
    user.press("O")
    user.click_button("Save")
    kept, ended = stored(review, SavedPointer)
    assert kept == other_window and ended.path.frames == range(5, 11)


def test_a_note_names_a_person_and_keeps_up_with_their_name(user, review, key):
    review.verdicts.add([Place(key, Span(1, 2))], MarkKind.BOOKMARK)
    point_at_face(review, key, PointerKind.CIRCLE, range(30))
    stop_at(user, review, 1.5)
    user.press("T")
    note = user.station.verdict_bar.note
    note.actions()[0].trigger()
    (menu := note.findChild(QMenu)).actions()[0].trigger()
    menu.close()
    user.type("arrives")
    user.press("Return", "Shift+W")
    people = dialog(user, PeopleDialog)
    assert people.list.topLevelItem(0).text(2) == "Bookmark 1"
    user.click_button("Remove")
    assert "has pointers" in user.read_message()
    user.click_button("Edit")
    user.type("Suspect A", into=dialog(user, PersonForm).name)
    user.press("Return")
    user.until(lambda: note.text() == "Suspect A arrives")
