"""The sharpest frames near one that the reviewer has stopped on, side by side to choose from."""

from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from affray.core.geometry import Box
from affray.core.progress import Progress, part
from affray.core.runs import overlap, shifted
from affray.export.following import follow_person
from affray.export.reel import Reel
from affray.export.sharpness import sharpest_first
from affray.export.treating import cut_out
from affray.ui.identify.frames import blacked_out, inside
from affray.ui.player.decoder import Readers, to_image

REACH = 1.0  # seconds either way for which the crop follows its subject
_STILL_REACH = 0.2  # and for which it stays in place, if the subject cannot be followed
_APART = 0.15  # seconds between the frames on offer, since neighbours look alike
_OFFERED = 7
_SIDE = 96


class Candidates(NamedTuple):
    """All by position."""

    crops: dict[int, Box]  # on every frame that was compared
    best: dict[int, np.ndarray]  # the sharpest first, with the pixels of its crop


def find_candidates(reel: Reel, position: int, crop: Box, progress: Progress) -> Candidates:
    piece = reel.piece_at(position)
    exhibit, index = piece.excerpt.exhibit, piece.excerpt.exhibit.index

    def around(seconds: float) -> range:
        frames = max(1, round(seconds * index.rate))
        return overlap(range(position - frames, position + frames + 1), piece.positions)

    crops, near = dict.fromkeys(around(_STILL_REACH), crop), around(REACH)
    for way in (range(position, near.stop), range(position, near.start - 1, -1)):
        for at, box in follow_person(reel, crop, way) if crop[2:] != index.size else ():
            progress(0.6 * len(crops) / len(near), "Following")
            if inside(box, index.size) != box:
                break
            crops[at] = box
    if crop[2:] == index.size:
        crops = dict.fromkeys(near, crop)
    frames = shifted(range(min(crops), max(crops) + 1), -piece.offset)
    boxes = {number: crops[number + piece.offset] for number in frames}
    ranked = sharpest_first(replace(piece.excerpt, frames=frames), boxes, part(progress, 0.6, 1))
    best = _spread(ranked, round(_APART * index.rate))
    with closing(Readers(lambda _: index)) as readers:
        reader = readers.of(reel.board.sources[exhibit.recording].recording)
        pictures = {
            it.number: cut_out(
                blacked_out(it.rgb(), exhibit, it.number), boxes[it.number], index.size
            )
            for it in map(reader.picture, sorted(best))
        }
    return Candidates(crops, {it + piece.offset: pictures[it] for it in best})


def _spread(ranked: list[int], apart: int) -> list[int]:
    best: list[int] = []
    for number in ranked:
        if all(abs(number - other) >= apart for other in best):
            best.append(number)
    return best[:_OFFERED]


class CandidateStrip(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self.setAccessibleName("Sharpest frames")
        self.setMovement(QListWidget.Movement.Static)
        self.setWrapping(False)
        self.setFixedHeight(_SIDE + 44)
        self.hide()

    def offer(self, candidates: Candidates, offset: int) -> None:
        self.clear()
        for position, pixels in candidates.best.items():
            item = QListWidgetItem(thumbnail(pixels, _SIDE), f"frame {position - offset}", self)
            item.setData(Qt.ItemDataRole.UserRole, position)
        self.show()
        self.setCurrentRow(0)


def thumbnail(pixels: np.ndarray, side: int) -> QIcon:
    """It keeps its colours when it is chosen."""
    image = to_image(np.ascontiguousarray(pixels)).scaled(
        side, side, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    icon = QIcon(picture := QPixmap.fromImage(image))
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
