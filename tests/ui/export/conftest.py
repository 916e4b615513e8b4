import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from affray.case.records import MarkKind
from affray.core.span import Span
from affray.review.items import Place
from affray.ui.tasks import stop_threads
from tests.export.faces import scene
from tests.videos import write_video


@pytest.fixture
def window(qtbot, themed, review):
    window = QMainWindow()
    qtbot.addWidget(window)
    window.show()
    yield window
    stop_threads(window)


@pytest.fixture
def place(review, tmp_path):
    [key] = review.add([write_video(tmp_path / "face.mp4", 60, draw=scene)]).recordings.values()
    [place] = review.verdicts.add([Place(key, Span(3, 4))], MarkKind.INCIDENT).parts
    review.refresh()
    return place


@pytest.fixture
def save(qtbot, window):
    def save(dialog, path, *, wait=True):
        dialog.open()
        dialog.path.setText(str(path))
        qtbot.keyClick(dialog.path, Qt.Key.Key_Return)
        if wait:
            qtbot.waitUntil(
                lambda: str(path) in window.statusBar().currentMessage(), timeout=20_000
            )

    return save
