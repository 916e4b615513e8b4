"""Keeping searches in the case."""

from affray.case import audit
from affray.case.searches import SavedSearch
from affray.case.store import Store
from affray.core.documents import to_json
from affray.search.results import SearchResult


def save_search(case: Store, result: SearchResult) -> SavedSearch:
    """The same question replaces its earlier answer, which stays in the log."""
    query, recordings = to_json(result.query), result.recordings
    with case.change() as change:
        saved = SavedSearch(
            id=audit.digest(to_json([result.kind, query, sorted(recordings)]))[:16],
            kind=result.kind,
            question=result.question,
            query=query,
            recordings=recordings,
            hits=len(result.hits),
            counts=tuple(result.counts),
            searched=round(result.searched, 3),
            unsearched=tuple(
                (why, round(seconds, 3)) for why, seconds in result.unsearched_seconds
            ),
            unread=result.unread,
            caveat=result.caveat,
            author=change.before.details.reviewer,
            at=audit.now(),
        )
        change.put(saved)
        change.log(
            "search",
            search=saved.id,
            question=saved.question,
            hits=saved.hits,
            searched=saved.searched,
            unsearched=saved.unsearched,
            unread=saved.unread,
        )
    return saved
