"""What the next verdict is about: chosen items, or a stretch between the in and out marks."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from affray.case.records import MarkKind
from affray.core.span import Span
from affray.review.items import Item, Place
from affray.review.lanes import Moment, Slot, Timeline
from affray.ui.controller import CaseController
from affray.ui.player.playhead import Playhead
from affray.ui.player.route import LAST_INSTANT

LEAD_SECONDS = 2.0  # played before an item, and after it
_IN_SIGHT = 10.0


class Selection(QObject):
    changed = Signal()
    suggested = Signal()

    def __init__(self, controller: CaseController, playhead: Playhead) -> None:
        super().__init__(controller)
        self._controller, self._playhead = controller, playhead
        self.items: list[Item] = []  # the current one first
        self.suggestions: dict[str, Item] = {}  # moments on offer, which the board may not list
        self._chosen_length = 0.0  # of the current item, at the time
        self.mark_in: Moment | None = None
        self.mark_out: Moment | None = None
        controller.changed.connect(self._follow_board)
        playhead.moved.connect(self._follow_playhead)

    @property
    def current(self) -> Item | None:
        return self.items[0] if self.items else None

    @property
    def marked(self) -> list[Place]:
        """The marked stretch. The playhead stands in for a mark that is not set yet."""
        if not (self.mark_in or self.mark_out):
            return []
        here = self._playhead.moment
        return between(self._controller.timeline, self.mark_in or here, self.mark_out or here)

    @property
    def places(self) -> Sequence[Place]:
        return self.marked or (self.current.parts if self.current else ())

    @property
    def out_of_sight(self) -> bool:
        """Whether the playhead has left the one chosen item far behind, on every camera."""
        if len(self.items) != 1:
            return False
        start = self._controller.timeline.position(self.items[0].recording, self.items[0].start)
        return not -_IN_SIGHT < self._playhead.position - start < self.items[0].length + _IN_SIGHT

    @property
    def has_grown(self) -> bool:
        """Whether the scan has added much to the one chosen flag since it was chosen."""
        return len(self.items) == 1 and self.items[0].length > self._chosen_length + LEAD_SECONDS

    def to_judge(self) -> list[Item]:
        """A bookmark takes no verdict: with only that chosen, the flag on show does."""
        on_show = self._listed_at(self._playhead.moment)
        return _without_bookmarks(self.items) or _without_bookmarks(on_show)[:1]

    def choose(self, items: Sequence[Item]) -> None:
        self.items = list(items)
        self._chosen_length = items[0].length if items else 0.0
        self.changed.emit()

    def suggest(self, items: Sequence[Item]) -> None:
        self.suggestions = {item.key: item for item in items}
        self.suggested.emit()

    def play(self, item: Item) -> None:
        """Choose an item, play from just before it, and wait just after it."""
        playhead, last = self._playhead, item.parts[-1]
        end = self._controller.board.sources[last.recording].duration - LAST_INSTANT
        self.items, self.mark_in, self.mark_out = [item], None, None
        self._chosen_length = item.length
        stop = Moment(last.recording, min(last.span.end + LEAD_SECONDS, end))
        playhead.seek(Moment(item.recording, max(0.0, item.start - LEAD_SECONDS)), stop_at=stop)
        playhead.play(1, playhead.speed if playhead.direction >= 0 else 1.0)
        self.changed.emit()

    def set_marks(self, mark_in: Moment | None, mark_out: Moment | None) -> None:
        self.mark_in, self.mark_out = mark_in, mark_out
        self.changed.emit()

    def item_at(self, moment: Moment) -> Item | None:
        """The chosen item if it lies there, else a flag or verdict that does, else a bookmark."""
        if self.current and holds(self.current, moment):
            return self.current
        there = self._listed_at(moment)
        return next(iter(_without_bookmarks(there) or there), None)

    def _listed_at(self, moment: Moment) -> list[Item]:
        listed = self._controller.board.by_recording.get(moment.recording, [])
        topic = self._controller.summary.query.topic  # a filter must also keep keys off the rest
        shown = (item for item in listed if not topic or item.topic in (topic, ""))
        return [item for item in shown if holds(item, moment)]

    def _follow_playhead(self) -> None:
        """A key then judges what is on show, never a flag that was left behind."""
        here = self._playhead.moment
        settled = self._playhead.stop_at or self.mark_in or self.mark_out or len(self.items) > 1
        near = self.current and holds(self.current, here, margin=LEAD_SECONDS + 0.1)
        if not (settled or near) and (item := self.item_at(here)):
            self.choose([item])

    def _follow_board(self) -> None:
        sources, before = self._controller.board.sources, (self.items, self.mark_in, self.mark_out)
        if any(mark and mark.recording not in sources for mark in (self.mark_in, self.mark_out)):
            self.mark_in = self.mark_out = None
        self.suggestions = {k: it for k, it in self.suggestions.items() if it.recording in sources}
        self.items = list(filter(None, map(self.latest, self.items)))
        if (self.items, self.mark_in, self.mark_out) != before:
            self.changed.emit()

    def latest(self, item: Item) -> Item | None:
        """A flag gets a new key when the scan or the threshold moves its start."""
        if same := self._controller.item(item.key) or self.suggestions.get(item.key):
            return same
        there = self._listed_at(Moment(item.recording, sum(item.parts[0].span) / 2))
        flags = (it for it in there if it.kind is MarkKind.UNREVIEWED and it.topic == item.topic)
        return next(flags, None)


def _without_bookmarks(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.kind is not MarkKind.BOOKMARK]


def holds(item: Item, moment: Moment, margin: float = 0.0) -> bool:
    return any(
        recording == moment.recording and span.start - margin <= moment.time < span.end + margin
        for recording, span in item.parts
    )


def between(timeline: Timeline, one: Moment, other: Moment) -> list[Place]:
    """A camera's footage from one moment to another. Nothing, if they are of two cameras."""
    own = timeline.slots[one.recording]
    slots: Sequence[Slot] = timeline.lanes[own.lane].slots
    if timeline.slots[other.recording].lane != own.lane:
        slots = timeline.by_camera[own.source.camera.id]
    order = {slot.source.id: number for number, slot in enumerate(slots)}
    if other.recording not in order:
        return []
    first, last = sorted([one, other], key=lambda moment: (order[moment.recording], moment.time))
    places = []
    for source, *_ in slots[order[first.recording] : order[last.recording] + 1]:
        start = max(first.time, 0.0) if source.id == first.recording else 0.0
        end = min(last.time, source.duration) if source.id == last.recording else source.duration
        if start < end:
            places.append(Place(source.id, Span(start, end)))
    return places
