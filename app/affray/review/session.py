"""One person's work on one case: what the window and the command line both call."""

import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from affray.case import audit, intake, known, models
from affray.case.case import Case
from affray.case.records import Part, Presence, Watched, new_id
from affray.case.store import FILE, FOOTAGE, case_folder, is_case
from affray.core.errors import AffrayError
from affray.core.places import home
from affray.core.progress import Progress, part, silent
from affray.core.runs import union
from affray.core.span import Span
from affray.footage.discover import discover
from affray.footage.index import Index
from affray.review.board import Board, Inputs, Nudge, build
from affray.review.continuity import bears_senders_name
from affray.review.settings import Settings
from affray.review.verdicts import Verdicts


class Added(NamedTuple):
    """What became of the files that the user named."""

    files: list[Path]  # all that may be footage, in order
    recordings: dict[Path, str]  # each file's recording id, whether new to the case or not
    skipped: list[Path]  # plainly not footage
    refused: dict[Path, str]  # could not even be opened, and why


class Review:
    """Any thread may call it. Read from `board`; act through `verdicts` and `settings`."""

    def __init__(self, folder: Path | None) -> None:
        """Open the case in `folder`, or start one there. Without a folder it is temporary."""
        self.case = Case(folder)
        self.verdicts = Verdicts(self.case)
        self.settings = Settings(self.case)
        self.added = Added([], {}, [], {})  # by the last `add`
        self.nudges: Mapping[str, Nudge] = {}
        self._building = threading.Lock()
        intake.check_all(self.case)
        models.keep_copies(self.case)
        with suppress(AffrayError):  # a full disk must not keep anyone from their case
            known.remember(self.case)
        self._read_disk()
        self.board = build(self._inputs())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.case.close()

    def refresh(self) -> Board:
        """Bring `board` up to date with every window and scan. If nothing is new, it stays."""
        self._read_disk()
        return self.catch_up()

    def catch_up(self) -> Board:
        """As `refresh`, but with this window's own actions alone, so it never waits on the disk."""
        with self._building:
            self.board = build(self._inputs(), self.board)
            return self.board

    def add(self, paths: Sequence[Path], progress: Progress = silent) -> Added:
        """Take in files and folders, without waiting for them to be hashed or read."""
        found = discover(paths)
        files, refused = intake.glance(found.recordings, part(progress, 0, 0.5))
        recordings = intake.take_in(self.case, files, part(progress, 0.5, 1))
        intake.leave_out(self.case, paths, found.skipped, refused)
        known.remember(self.case)
        self.added = Added(found.recordings, recordings, found.skipped, refused)
        self.refresh()
        return self.added

    def relink(self, paths: Sequence[Path], progress: Progress = silent) -> int:
        """Look among files and folders for lost recordings, by hash. Returns how many are back."""
        intake.check_all(self.case)
        lost = self._lost()
        prints = {self.case.recording(key).fingerprint for key in lost}
        files, _ = intake.glance(discover(paths).recordings, part(progress, 0, 0.2))
        likely = [file for file in files if file.fingerprint in prints]
        intake.relink(self.case, likely, part(progress, 0.2, 1))
        known.remember(self.case)
        return len(lost - self._lost())

    def take_over_copy(self, progress: Progress = silent) -> None:
        """In a case that was saved with its footage, find lost files among those copies.

        A colleague's work is not logged under the sender's name.
        """
        folder = self.case.folder
        if not (folder and (folder / FOOTAGE).is_dir()):
            return
        if bears_senders_name(self.case.entries()):
            self.settings.describe(reviewer=audit.account())
        if self._lost():
            self.relink([folder / FOOTAGE], progress)
        self.refresh()

    def index(self, recording: str, progress: Progress = silent) -> Index:
        """For reading frames. Slow the first time; refuses a file that is missing or changed."""
        return self.case.index(recording, progress)

    def mark_watched(self, recording: str, span: Span) -> None:
        """Record that a person saw a stretch play."""
        index = self.case.index(recording)
        if not (frames := index.frames_in(span)):
            return
        with self.case.change() as change:
            watched = change.before.of(Watched).get(recording, Watched(recording, ()))
            runs = union([frames, *(earlier.frames for earlier in watched.parts)])
            parts = tuple(Part.of(recording, run, index) for run in runs)
            if parts != watched.parts:
                change.put(Watched(recording, parts))
                change.log("watched", recording=recording, first=frames.start, stop=frames.stop)

    def _read_disk(self) -> None:
        self.case.scans.refresh(self.case.refresh().scorings)

    def _inputs(self) -> Inputs:
        records = self.case.records
        return Inputs(records, self.case.scans.results(records.scorings), self.nudges)

    def _lost(self) -> set[str]:
        recordings = self.case.records.recordings.values()
        return {it.id for it in recordings if it.presence is not Presence.PRESENT}


def open_case(folder: Path) -> Review:
    """Open a case that exists, by its folder or its database."""
    folder = case_folder(folder)
    if not is_case(folder):
        raise AffrayError(f"{folder} is not a case: it holds no {FILE}.")
    with ExitStack() as on_failure:
        review = on_failure.enter_context(Review(folder))
        review.take_over_copy()
        on_failure.pop_all()
    return review


def open_paths(
    paths: Sequence[Path], progress: Progress = silent, *, case: Path | None = None
) -> Review:
    """Open files, folders or a case. Footage goes to `case`, to earlier work, or to a new case."""
    cases = [folder for folder in map(case_folder, paths) if is_case(folder)]
    if len(cases) + bool(case) > 1:
        raise AffrayError("Open one case at a time.")
    named = [path for path in paths if not is_case(case_folder(path))]
    files, refused = intake.glance(discover(named).recordings, part(progress, 0, 0.5))
    if not (cases or files):
        nothing = f"There is no footage in {', '.join(map(str, paths))}."
        raise AffrayError("\n".join(refused.values()) or nothing)
    folder = case or (cases[0] if cases else known.earlier_work(files))
    review = Review(folder) if folder else _start_case(named[0].absolute().name)
    try:
        review.take_over_copy(part(progress, 0.5, 1))
        if named:
            review.add(named, part(progress, 0.5, 1))
    except BaseException:
        review.close()
        raise
    return review


def _start_case(title: str) -> Review:
    name = re.sub(r"\W+", "-", title, flags=re.ASCII).strip("-")[:40]
    review = Review(home("cases") / f"{datetime.now():%Y-%m-%d}-{name}-{new_id()[:6]}")
    with review.case.change() as change:
        change.update(change.before.details, title=title)
    return review
