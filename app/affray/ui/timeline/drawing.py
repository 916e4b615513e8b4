"""Draws the lanes and the overview into images, off the window's thread."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from affray.case.records import MarkKind
from affray.core.coverage import Cause, State
from affray.core.span import Span
from affray.review.board import Board
from affray.review.items import Place
from affray.review.lanes import Lane, Slot
from affray.ui import theme
from affray.ui.timeline import marks
from affray.ui.wording import KINDS

BAND = 14  # the height of the band that holds flags and verdicts
LANE_GAP = 3
# What matters most is drawn last, so that it shows where several things share a pixel.
_KINDS_IN_ORDER = (
    MarkKind.FALSE_ALARM,
    MarkKind.BOOKMARK,
    MarkKind.UNSURE,
    MarkKind.UNREVIEWED,
    MarkKind.INCIDENT,
)


class DrawRequest(NamedTuple):
    """What to draw, and how large."""

    board: Board
    topic: str  # whose scores are drawn
    lanes: tuple[str, ...]
    span: Span
    width: int
    lane_height: int
    pixel_ratio: float
    hits: tuple[Place, ...] = ()  # of a search

    def x(self, position: np.ndarray) -> np.ndarray:
        return (position - self.span.start) * self.width / self.span.length

    def runs(
        self, spans: Sequence[tuple[float, float]], least: int = 1
    ) -> Iterator[tuple[int, int]]:
        """The left and width of each run of pixels that the spans touch."""
        left, right = self.x(np.reshape(spans, (-1, 2))).T.round()
        edges = np.zeros(self.width + 1, int)
        np.add.at(edges, left.clip(0, self.width).astype(int), 1)
        np.add.at(edges, np.maximum(right, left + least).clip(0, self.width).astype(int), -1)
        changes = np.flatnonzero(np.diff(edges.cumsum() > 0, prepend=False))
        return ((first, stop - first) for first, stop in changes.reshape(-1, 2).tolist())

    def slots(self, lane: Lane) -> list[Slot]:
        return [slot for slot in lane.slots if slot.span.overlap(self.span)]

    def blank(self, height: int) -> QImage:
        size = round(self.width * self.pixel_ratio), round(height * self.pixel_ratio)
        image = QImage(*size, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(self.pixel_ratio)
        image.fill(theme.SCREEN)
        return image


def draw_lanes(request: DrawRequest) -> QImage:
    image = request.blank(request.lane_height * len(request.lanes))
    items = _item_spans(request.board)
    height = request.lane_height - LANE_GAP
    with QPainter(image) as painter:
        painter.setFont(theme.font(11))
        for key in request.lanes:
            slots = request.slots(request.board.timeline.lanes[key])
            _draw_coverage(painter, request, slots, height)
            for left, width in request.runs(_hit_spans(request, slots), least=3):
                marks.draw_hit(painter, QRectF(left, BAND, width, height - BAND))
            for kind in _KINDS_IN_ORDER:
                tint = theme.faded(KINDS[kind].colour, 30)
                for left, width in request.runs(items.get((key, kind), []), least=3):
                    painter.fillRect(QRectF(left, 0, width, height), tint)
                    marks.draw_item(painter, QRectF(left, 0, width, BAND), kind)
            _draw_curve(
                painter, request, slots, QRectF(0, BAND + 2, request.width, height - BAND - 5)
            )
            watched = [_on_axis(slot, span) for slot in slots for span in slot.source.watched]
            for left, width in request.runs(watched):
                marks.draw_watched(painter, QRectF(left, 0, width, height))
            painter.fillRect(QRectF(0, height, request.width, LANE_GAP), theme.PANEL)
            painter.translate(0, request.lane_height)
    return image


def draw_overview(request: DrawRequest) -> QImage:
    """All cameras in one strip."""
    image = request.blank(request.lane_height)
    items = _item_spans(request.board)
    with QPainter(image) as painter:
        for left, width in request.runs(
            [slot.span for slot in request.board.timeline.slots.values()]
        ):
            painter.fillRect(QRectF(left, 0, width, request.lane_height), theme.RAISED)
        for kind in _KINDS_IN_ORDER:
            spans = [span for (_, its), some in items.items() if its is kind for span in some]
            for left, width in request.runs(spans, least=2):
                painter.fillRect(
                    QRectF(left, 4, width, request.lane_height - 8), KINDS[kind].colour
                )
    return image


def _on_axis(slot: Slot, span: Span) -> tuple[float, float]:
    return slot.offset + span.start, slot.offset + span.end


def _hit_spans(request: DrawRequest, slots: Iterable[Slot]) -> list[tuple[float, float]]:
    by_id = {slot.source.id: slot for slot in slots}
    return [_on_axis(by_id[key], span) for key, span in request.hits if key in by_id]


def _item_spans(board: Board) -> dict[tuple[str, MarkKind], list[tuple[float, float]]]:
    spans: dict[tuple[str, MarkKind], list[tuple[float, float]]] = {}
    for item in board.items.values():
        for recording, span in item.parts:
            slot = board.timeline.slots[recording]
            spans.setdefault((slot.lane, item.kind), []).append(_on_axis(slot, span))
    return spans


def _draw_coverage(
    painter: QPainter, request: DrawRequest, slots: Iterable[Slot], height: int
) -> None:
    spans: dict[tuple[State, Cause | None], list[tuple[float, float]]] = {}
    seams = []
    for slot in slots:
        for stretch in slot.source.coverage:
            spans.setdefault((stretch.state, stretch.cause), []).append(
                _on_axis(slot, stretch.span)
            )
        if slot.span.length * request.width > 12 * request.span.length:
            seams.append((slot.offset, slot.offset))
    for state, cause in sorted(spans, key=lambda claim: marks.STATES_IN_ORDER.index(claim[0])):
        least = 3 if state is State.UNREADABLE else 1
        for left, width in request.runs(spans[state, cause], least):
            marks.draw_coverage(painter, QRectF(left, 0, width, height), state, cause)
    for left, _ in request.runs(seams):
        painter.fillRect(QRectF(left, 0, 1, height), theme.SCREEN)


def _draw_curve(
    painter: QPainter, request: DrawRequest, slots: Sequence[Slot], area: QRectF
) -> None:
    peaks = np.zeros(request.width)
    for slot in slots:
        _add_peaks(peaks, request, slot)
    heights = enumerate((area.bottom() - peaks * area.height()).tolist())
    line = [QPointF(x + 0.5, y) for x, y in heights]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(marks.SCORE)
    painter.drawPolygon(QPolygonF([area.bottomLeft(), *line, area.bottomRight()]))
    painter.restore()
    level = round(
        area.bottom() - request.board.scorings[request.topic].threshold_in_use * area.height()
    )
    judged = [
        _on_axis(slot, stretch.span)
        for slot in slots
        for stretch in slot.source.coverage
        if stretch.state.judged
    ]
    for left, width in request.runs(judged):
        marks.draw_threshold(painter, QRectF(left, level, width, 0))


def _add_peaks(peaks: np.ndarray, request: DrawRequest, slot: Slot) -> None:
    """Raise each pixel to the highest score under it, so that zooming out loses no spike."""
    curve = slot.source.curves[request.topic]
    if not len(curve):
        return
    edges = request.x(curve.spans + slot.offset)
    middles = edges.mean(axis=1)
    inside = (middles >= 0) & (middles < request.width)
    np.maximum.at(peaks, middles[inside].astype(int), curve.values[inside])
    pixels = np.arange(*np.clip([edges[0, 0], edges[-1, 1]], 0, request.width).round().astype(int))
    window = (np.searchsorted(edges[:, 0], pixels, side="right") - 1).clip(0)
    pixels = pixels[pixels < edges[window, 1]]
    peaks[pixels] = np.maximum(peaks[pixels], np.interp(pixels, middles, curve.values))
