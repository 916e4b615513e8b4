"""Which stretch of the case's time the timeline shows."""

from PySide6.QtCore import QObject, Signal

from affray.core.span import Span

SHORTEST = 0.4  # seconds: a few frames, each wide enough to click


class Scale(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.whole = self.shown = Span(0.0, 60.0)

    def set_whole(self, whole: Span) -> None:
        """Set the span of the case. If all of it was shown, all of the new span is shown too."""
        if whole != self.whole and whole.length > 0:
            shown = whole if self.shown == self.whole else self.shown
            self.whole = whole
            self.show(shown)

    def show(self, span: Span) -> None:
        length = max(span.length, SHORTEST)
        start = min(max(span.start, self.whole.start), self.whole.end - length)
        self.shown = self.whole if length >= self.whole.length else Span(start, start + length)
        self.changed.emit()

    def fit(self) -> None:
        self.show(self.whole)

    def zoom(self, factor: float, around: float) -> None:
        factor = min(factor, self.shown.length / SHORTEST)
        start, end = (around + (edge - around) / factor for edge in self.shown)
        self.show(Span(start, end))

    def pan(self, seconds: float) -> None:
        self.show(Span(self.shown.start + seconds, self.shown.end + seconds))

    def centre(self, moment: float) -> None:
        self.pan(moment - sum(self.shown) / 2)
