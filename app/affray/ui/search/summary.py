"""A search's result in words: how many hits, and what it could not cover."""

from affray.review.board import Board
from affray.search.results import SearchResult
from affray.ui.wording import counted, length, when


def headline(result: SearchResult) -> str:
    if not (result.searched or result.hits):
        return "Nothing could be searched"
    found = counted(len(result.hits), "hit") if result.hits else "No hits"
    groups = ", ".join(f"{count:,} {group.lower()}" for group, count in result.counts)
    return f"{found} in {length(result.searched)}" + f": {groups}" * bool(groups)


def not_covered(result: SearchResult) -> str:
    """Empty if it covered everything."""
    parts = [f"{length(seconds)} ({why.lower()})" for why, seconds in result.unsearched_seconds]
    parts += [f"{counted(result.unread, 'file')} not read"] * bool(result.unread)
    return f"Not searched: {'; '.join(parts)}." if parts else ""


def unsearched_lines(board: Board, result: SearchResult) -> list[str]:
    return [
        f"{source.recording.name}, {length(span.length)} from {when(source, span.start)}: {reason}"
        if span.length
        else f"{source.recording.name}: {reason}"
        for recording, span, reason in result.unsearched
        if (source := board.sources.get(recording))
    ]
