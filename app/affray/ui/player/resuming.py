"""Where each case was left. It is this user's own, so it is kept outside the case and its log."""

from typing import NamedTuple

from PySide6.QtCore import QSettings

from affray.core.places import home
from affray.review.board import Board
from affray.review.lanes import Moment


class LeftAt(NamedTuple):
    moment: Moment
    cameras: int  # side by side


def remember_place(board: Board, place: LeftAt) -> None:
    settings = _settings(board)
    for name, value in {**place.moment._asdict(), "cameras": place.cameras}.items():
        settings.setValue(name, value)


def last_place(board: Board) -> LeftAt | None:
    """None for a case that is new here, or that was left in a recording since taken out."""
    settings = _settings(board)
    if (recording := settings.value("recording")) not in board.sources:
        return None
    time, cameras = settings.value("time", 0.0, float), settings.value("cameras", 1, int)
    assert isinstance(time, float) and isinstance(cameras, int)
    return LeftAt(Moment(str(recording), time), cameras)


def _settings(board: Board) -> QSettings:
    settings = QSettings(str(home("settings") / "places.ini"), QSettings.Format.IniFormat)
    settings.beginGroup(board.details.case)
    return settings
