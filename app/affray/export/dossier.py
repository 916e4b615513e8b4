"""Everything that a report says, as rows. The PDF, the CSV files and the JSON all come from them.

Times are seconds from a recording's first frame, and a range is `[start, end)`. Clocks are
corrected local time. `source` is a source's label, such as `S1`.
"""

import json
from dataclasses import asdict, astuple, dataclass, field, fields
from pathlib import Path
from typing import get_args

from affray.core.spreadsheet import write_csv

SCHEMA = 1
JSON_FILE = "report.json"


@dataclass(frozen=True)
class CaseRow:
    title: str
    reference: str
    reviewer: str
    notes: str
    written: str
    redacted: bool  # a box is filled in one of this export's own pictures or clips
    threshold: float  # this and the model's fields are those of the first topic
    thorough: bool
    model: str | None
    model_sha256: str | None
    model_threshold: float | None
    expected_misses: float | None  # the highest share of fights that it was measured to miss
    software: str
    log_entries: int
    log_hash: str  # of the last entry: in a package, of the last line of its log
    log_broken_at: int | None
    full_log_hash: str  # of the last entry as the case has it
    shared_log_hash: str  # of the same, with what is private withheld
    statement: str
    reviewer_named: bool  # false while the reviewer is only a computer's account
    redaction: str = "none"  # a `RedactionMode`
    withheld: bool = False
    signing_key: str | None = None  # the fingerprint of the key that signs the package


@dataclass(frozen=True)
class AlterationRow:
    """Something that was done to the case outside Affray."""

    problem: str


@dataclass(frozen=True)
class TopicRow:
    """Something that the case was scanned for."""

    topic: str
    noun: str
    events: str
    caveat: str
    threshold: float
    model: str | None
    model_sha256: str | None
    model_threshold: float | None
    # Shares of events that it missed at its own threshold, on the worst and best kinds of camera.
    expected_misses: float | None
    fewest_misses: float | None
    misses_in_words: str
    second_opinion: bool  # whether every recording was scanned with one


@dataclass(frozen=True)
class Where:
    camera: str
    source: str
    file: str
    start: float
    end: float
    clock_start: str | None
    clock_end: str | None
    clock_error: float | None  # the seconds that were taken off the recorder's clock


@dataclass(frozen=True)
class _Labelled:
    label: str  # such as `Incident 3`; shared by the rows of all its files and linked views


@dataclass(frozen=True)
class FindingRow(Where, _Labelled):
    """What a person decided."""

    kind: str
    first_frame: int
    last_frame: int
    note: str
    author: str
    decided: str
    flag_score: float | None  # None if the person marked it out unprompted
    same_event_as: str
    source_sha256: str | None
    topic: str | None  # None for a bookmark
    view: int  # from 1; only linked views have more than one
    recorder_start: str | None  # the clock before its correction
    second_opinion: str  # on its flag when it was marked, as in `FlagRow`


@dataclass(frozen=True)
class SequenceRow(Where, _Labelled):
    """One file of one view of an event in the sequence."""

    event: int  # from 1, in order of corrected time
    view: int  # of the finding that `label` names
    first_frame: int
    last_frame: int
    note: str  # of all the event's views
    chosen_frames: str  # the numbers of the pictures that the reviewer chose, with spaces between
    slow_repeat: bool


@dataclass(frozen=True)
class FlagRow(Where, _Labelled):
    """What the model suggested and nobody has judged."""

    score: float
    topic: str
    second_opinion: str  # `given`, `awaited` or `none`


@dataclass(frozen=True)
class CameraEventRow(Where):
    """A camera goes blind or is turned away."""

    kind: str
    cause: str | None
    reason: str  # the kind and the cause in words
    verdict: str


@dataclass(frozen=True)
class CoverageRow(Where):
    state: str
    topic: str
    cause: str | None  # why it was not judged, where the state does not say
    reason: str | None  # the cause in words


@dataclass(frozen=True)
class ExportRow(Where, _Labelled):
    """A clip or a still. One that draws on two files has a row for each."""

    first_frame: int
    last_frame: int
    name: str | None  # None for a picture that is only in the PDF
    sha256: str | None
    form: str
    view: int


@dataclass(frozen=True)
class PersonRow:
    """Someone whom the reviewer named. The last three fields list labels."""

    person_name: str
    description: str
    named_in: str
    pointed_out_in: str
    stills: str


@dataclass(frozen=True)
class KeptStillRow(Where, _Labelled):
    """A still that the reviewer made. Its pictures are in `stills`, under its label."""

    frame: int
    frame_size: str  # W,H
    crop: str  # X,Y,W,H
    operations: str
    person_name: str
    note: str
    author: str
    kept: str


@dataclass(frozen=True)
class PointerRow(Where):
    first_frame: int
    last_frame: int
    kind: str
    person_name: str
    wording: str


@dataclass(frozen=True)
class SourceRow:
    source: str
    camera: str
    file: str
    path: str
    bytes: int
    sha256: str | None
    check: str  # how the file was compared with its intake hash for this export
    status: str
    problem: str | None
    warnings: str
    format: str | None
    timing: str | None
    overrides: str
    duration: float
    recorder_clock: str | None  # at the first frame
    corrected_clock: str | None
    clock_origin: str | None
    clock_error: float  # the seconds by which the recorder was ahead
    analysed: float  # seconds, like the next three
    idle: float
    unjudged: float
    watched: float
    replaced_by: str | None  # the source that its file became, once changed and added again
    exhibit_number: str  # this and the next three are as the reviewer typed them
    seized_from: str
    seized_by: str
    seized_at: str


@dataclass(frozen=True)
class CompilationRow:
    """A compilation that has been exported from the case."""

    name: str
    written: str
    sha256: str
    table_sha256: str
    form: str


@dataclass(frozen=True)
class MasterRow:
    """A source's own file, copied into a package with no redaction."""

    source: str
    name: str
    sha256: str


@dataclass(frozen=True)
class LeftOutRow:
    """A file that was handed to the case, and is not one of its sources."""

    path: str
    problem: str | None  # why it could not be opened; None if it was skipped as not being video
    may_hold_footage: bool


@dataclass(frozen=True)
class CameraRow:
    camera: str
    clock_error: float
    clock_reference: str
    time_zone: str | None
    zones: str  # JSON: each zone's `corners`, as shares of the picture, and `include`


@dataclass(frozen=True)
class SearchRow:
    """The counts are those of the whole search, which may have rows for several cameras."""

    label: str
    kind: str
    question: str
    camera: str
    sources: str
    hits: int
    counts: str
    searched: float  # seconds
    not_searched: str
    caveat: str
    author: str
    made: str


@dataclass(frozen=True)
class Dossier:
    case: CaseRow
    topics: list[TopicRow]
    sequence: list[SequenceRow]
    incidents: list[FindingRow]
    bookmarks: list[FindingRow]
    other_verdicts: list[FindingRow]
    unreviewed_flags: list[FlagRow]
    camera_events: list[CameraEventRow]
    sources: list[SourceRow]
    left_out: list[LeftOutRow]
    cameras: list[CameraRow]
    coverage: list[CoverageRow]
    watched: list[Where]
    alterations: list[AlterationRow]
    searches: list[SearchRow] = field(default_factory=list)
    clips: list[ExportRow] = field(default_factory=list)
    stills: list[ExportRow] = field(default_factory=list)
    compilations: list[CompilationRow] = field(default_factory=list)
    masters: list[MasterRow] = field(default_factory=list)
    people: list[PersonRow] = field(default_factory=list)
    kept_stills: list[KeptStillRow] = field(default_factory=list)
    pointers: list[PointerRow] = field(default_factory=list)


def write_tables(dossier: Dossier, folder: Path) -> None:
    """One JSON file with every table, and a CSV file for each."""
    text = json.dumps({"schema": SCHEMA, **asdict(dossier)}, ensure_ascii=False, indent=1)
    (folder / JSON_FILE).write_text(text, encoding="utf-8", errors="backslashreplace")
    for table in fields(dossier):
        rows = getattr(dossier, table.name)
        kind = get_args(table.type)[0] if isinstance(rows, list) else CaseRow
        columns = [column.name for column in fields(kind)]
        rows = rows if isinstance(rows, list) else [rows]
        write_csv(folder / f"{table.name}.csv", columns, map(astuple, rows))
