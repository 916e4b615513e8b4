"""All that takes a pass over the whole case, so that it can be done off the window's thread."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

from affray.case.records import MarkKind, Scoring
from affray.core.span import Span
from affray.review.board import Board, Order
from affray.review.items import Item
from affray.review.sources import Source
from affray.ui.wording import trouble


class Query(NamedTuple):
    """Which items the queue lists, and in what order."""

    order: Order = "score"
    camera: str | None = None
    kinds: tuple[MarkKind, ...] = tuple(MarkKind)
    topic: str | None = None


@dataclass(frozen=True, eq=False)
class CaseSummary:
    board: Board
    query: Query
    queue: list[Item]
    row_of: dict[str, int]  # by key
    span: Span
    recorded: float  # seconds
    unjudged: float
    watched: float
    unread: int  # files
    unreadable: int  # of those, the ones that were tried
    unscanned: bool
    lost: list[Source]  # missing or changed
    faulty: int  # at hand, but not readable in full

    @property
    def scoring(self) -> Scoring:
        """The topic in focus: the curve, the slider and newly marked stretches belong to it."""
        return self.board.scorings[self.query.topic or self.board.first_topic]

    @classmethod
    def of(cls, board: Board, query: Query) -> Self:
        sources = board.sources.values()
        camera = query.camera if query.camera in board.timeline.lanes else None
        queue = board.queue(query.order, camera, query.kinds, query.topic)
        statuses = Counter(source.status for source in sources)
        lost = [it for it in sources if it.lost]
        return cls(
            board=board,
            query=query,
            queue=queue,
            row_of={item.key: row for row, item in enumerate(queue)},
            span=board.timeline.span,
            recorded=sum(source.recorded for source in sources),
            unjudged=sum(source.unjudged for source in sources),
            watched=sum(span.length for source in sources for span in source.watched),
            unread=board.unread,
            unreadable=board.unread - statuses["waiting"],
            unscanned="waiting" in statuses or any(source.unanalysed for source in sources),
            lost=lost,
            faulty=sum(bool(trouble(source)) for source in sources) - len(lost),
        )
