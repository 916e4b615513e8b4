"""Searching files for a place that is given in pixels, scanning them first if need be."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from affray.core.progress import Progress, part, silent
from affray.review.board import Board
from affray.review.session import Added, Review
from affray.scan.pool import Pool
from affray.search.places import search_place
from affray.search.query import PlaceQuery
from affray.search.results import SearchResult
from affray.search.saving import save_search
from affray.search.traced import is_traced
from affray.workflows.scanning import Scanning


class FilesSearched(NamedTuple):
    board: Board
    added: Added
    results: list[SearchResult]  # one for each camera and size of picture
    outdated: list[Path]  # scanned before, by a version that kept nothing for a search


def scan_for_search(
    review: Review, recordings: Collection[str], progress: Progress, pool: Pool | None = None
) -> None:
    """Keep the traces of those recordings that lack any. No detector runs."""
    sources = review.refresh().sources
    if due := {key for key in recordings if not is_traced(review.case, sources[key])}:
        Scanning(review, pool, for_search=due).run(progress)


def search_files(
    paths: Sequence[Path],
    query_for: Callable[[tuple[int, int]], PlaceQuery],
    *,
    case: Path | None = None,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> FilesSearched:
    """`query_for` gives the question for a size of picture. A `case` keeps scan and search."""
    with Review(case) as review:
        added = review.add(paths, part(progress, 0.0, 0.02))
        files = set(added.recordings.values())

        def named() -> list[str]:
            sources = review.refresh().sources
            return [key for key, it in sources.items() if it.recording.file_id in files]

        finished = [it for it in map(review.board.sources.__getitem__, named()) if it.finished]
        outdated = [it.path for it in finished if not is_traced(review.case, it)]
        first = named()
        scan_for_search(review, first, part(progress, 0.02, 0.95), pool)
        # Reading a file may show further recordings in it, or undo an earlier version's flags.
        scan_for_search(review, set(named()) - set(first), part(progress, 0.95, 0.95))
        if not all(review.refresh().sources[it.id].finished for it in finished):
            Scanning(review).run(part(progress, 0.95, 0.95))
        groups, board = defaultdict(list), review.refresh()
        for key in named():
            if facts := board.sources[key].recording.facts:
                groups[board.sources[key].camera.id, facts.size].append(key)
        results = [
            search_place(review.case, board, keys, query_for(size), part(progress, 0.95, 1.0))
            for (_, size), keys in groups.items()
        ]
        for result in results:
            save_search(review.case, result)
    return FilesSearched(board, added, results, outdated)
