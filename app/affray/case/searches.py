"""What a case keeps of a search: enough to state it in a report, and to run it again."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class SavedSearch:
    """It names no frame. The hits that matter are kept as bookmarks."""

    id: str
    kind: str  # such as "line"
    question: str  # in words, none of them typed by the user
    query: str  # JSON that only its kind understands
    recordings: tuple[str, ...]
    hits: int
    counts: tuple[tuple[str, int], ...]  # of the hits in each group, such as a direction
    searched: float  # seconds
    unsearched: tuple[tuple[str, float], ...]  # the seconds left out for each reason
    unread: int  # recordings of which not even the length is known
    caveat: str
    author: str
    at: datetime
