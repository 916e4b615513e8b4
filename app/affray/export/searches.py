"""The searches that were made in a case, as rows of its report."""

from collections.abc import Mapping

from affray.case.searches import SavedSearch
from affray.export.dossier import SearchRow
from affray.review.board import Board


def search_rows(board: Board, labels: Mapping[str, str]) -> list[SearchRow]:
    """`labels` name the sources. A search of several cameras has a row for each."""
    searches = sorted(board.inputs.records.of(SavedSearch).values(), key=lambda it: it.at)
    rows = []
    for number, search in enumerate(searches, 1):
        cameras: dict[str, list[str]] = {}
        for key in search.recordings:
            name = board.sources[key].camera.name if key in labels else "No longer in the case"
            cameras.setdefault(name, []).extend([labels[key]] if key in labels else [])
        gaps = [f"{why} ({seconds:,.1f} s)" for why, seconds in search.unsearched]
        gaps += [f"Files that could not be read ({search.unread})"] * bool(search.unread)
        rows += [
            SearchRow(
                label=f"Search {number}",
                kind=search.kind,
                question=search.question,
                camera=camera,
                sources=" ".join(sources),
                hits=search.hits,
                counts=", ".join(f"{group.lower()}: {count}" for group, count in search.counts),
                searched=search.searched,
                not_searched="; ".join(gaps),
                caveat=search.caveat,
                author=search.author,
                made=search.at.isoformat(" ", "seconds"),
            )
            for camera, sources in (cameras or {"": []}).items()
        ]
    return rows
