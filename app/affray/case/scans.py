"""What scanning has found: indexes, the outputs of stages, and scores, saved a chunk at a time.

All of it can be made again from the footage. It has a file of its own, so that writing it never
holds up a verdict.
"""

import threading
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from affray.case.database import Database
from affray.case.records import Details, Recording, Scoring, this_reader
from affray.case.upgrades import SCANS_UPGRADES
from affray.core.coverage import Cause, Stretch
from affray.core.documents import pack, unpack
from affray.core.errors import AffrayError
from affray.core.flags import Scores, centred_in
from affray.core.sight import NO_SIGHT, Sight
from affray.core.span import Span, merge
from affray.footage.index import Index
from affray.scan.events import Analyses

FILE = "scans.sqlite"
EVERYTHING = Span(-np.inf, np.inf)
_REGION = np.dtype([("spans", "<f8", 2), ("boxes", "<i4", 4), ("values", "<f8")])
_SCHEMA = [
    "CREATE TABLE indexes (reading TEXT PRIMARY KEY, body BLOB)",
    "CREATE TABLE chunks (scan TEXT, stage TEXT, number INTEGER, start REAL, end REAL,"
    " coverage BLOB, output BLOB, sight BLOB, UNIQUE (scan, stage, number))",
    "CREATE INDEX chunks_by_time ON chunks (scan, stage, end, start, number)",
    "CREATE TABLE scores (id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT, model TEXT,"
    " scan TEXT, stages TEXT, number INTEGER, coverage BLOB, regions BLOB, sight BLOB,"
    " opinions BLOB, UNIQUE (topic, model, scan, stages, number))",
]

_SCORES = (
    "SELECT id, topic, scan, stages, number, coverage, regions, sight, opinions FROM scores WHERE"
)
_OPINIONS: Any = list[Span] | None

T = TypeVar("T")


class ScoredChunk(NamedTuple):
    coverage: list[Stretch]
    regions: Scores
    sight: Sight = NO_SIGHT
    opinions: list[Span] | None = None  # what a network has judged; None if none was to be asked

    @property
    def awaits_opinion(self) -> bool:
        return any(stretch.cause is Cause.AWAITING_OPINION for stretch in self.coverage)


@dataclass(frozen=True, eq=False)
class Result:
    """What one model has scored of one recording. All its chunks come from the same stages."""

    stages: tuple[str, ...] = ()  # their keys
    chunks: Mapping[int, ScoredChunk] = field(default_factory=dict)
    earlier: Scores | None = None  # from other stages, such as an earlier version's

    @cached_property
    def regions(self) -> Scores:
        """Earlier ones stay until the scan reaches them, so that no flag vanishes meanwhile."""
        parts = [chunk.regions for chunk in self.chunks.values()]
        if self.earlier:
            reached = merge(stretch.span for stretch in self.coverage)
            parts.append(self.earlier[~centred_in(self.earlier.spans, reached)])
        return Scores.join(parts)

    @property
    def has_second_opinion(self) -> bool:
        """Whether a network was to be asked about whatever reached the model's floor."""
        return any(chunk.opinions is not None for chunk in self.chunks.values())

    @cached_property
    def opinions(self) -> list[Span]:
        return merge(span for chunk in self.chunks.values() for span in chunk.opinions or ())

    @cached_property
    def awaiting(self) -> list[Span]:
        return merge(it.span for it in self.coverage if it.cause is Cause.AWAITING_OPINION)

    @cached_property
    def sight(self) -> Sight:
        return Sight.join(chunk.sight for chunk in self.chunks.values())

    @property
    def coverage(self) -> list[Stretch]:
        return [stretch for chunk in self.chunks.values() for stretch in chunk.coverage]


NOTHING = Result()
_DROPPED = Result((), {0: ScoredChunk([], Scores.join([]))})
Results = Mapping[tuple[str, str], Result]  # by topic and scan


class _Loaded(NamedTuple):
    models: dict[str, str]  # each topic's, by hash
    last_row: int
    results: Results


def scan_name(recording: Recording, details: Details) -> str:
    """Names what the reviewer has asked to have scanned, and how. Stage keys name the rest."""
    return f"{recording.reading} {'thorough' if details.thorough else 'quick'}"


class Scans:
    def __init__(self, folder: Path | None) -> None:
        self._database = Database(folder and folder / FILE, _SCHEMA, SCANS_UPGRADES)
        self._lock = threading.Lock()
        self._loaded = _Loaded({}, 0, {})
        self._output: Callable[..., Any] = lru_cache(4)(self._read_output)  # outputs never change

    def save_index(self, recording: Recording, index: Index) -> None:
        row = f"{recording.reading} {this_reader()}", pack(replace(index, path=Path()))
        with self._database.transaction() as sql:
            sql.execute("INSERT OR REPLACE INTO indexes VALUES (?, ?)", row)

    def drop_index(self, recording: Recording) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM indexes WHERE reading = ?", [_index_name(recording)])

    def index(self, recording: Recording) -> Index | None:
        query = "SELECT body FROM indexes WHERE reading = ?"
        for (body,) in self._database.rows(query, _index_name(recording)):
            with suppress(AffrayError):  # it is made again from the footage
                index = unpack(body, Index, self._database.path)
                return replace(index, path=recording.path, identity=recording.identity)
        return None

    def save_chunk(self, scan: str, number: int, analyses: Analyses) -> None:
        rows = [
            (scan, stage, number, *span, pack(coverage), output, pack(sight))
            for stage, (span, coverage, output, sight) in analyses.items()
        ]
        with self._database.transaction() as sql:
            sql.executemany("INSERT OR IGNORE INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def chunks(self, scan: str, stage: str) -> set[int]:
        """The numbers of the chunks for which a stage's output is stored."""
        query = "SELECT number FROM chunks WHERE scan = ? AND stage = ?"
        return {number for (number,) in self._database.rows(query, scan, stage)}

    def has_chunk(self, scan: str, stage: str, number: int) -> bool:
        query = "SELECT 1 FROM chunks WHERE scan = ? AND stage = ? AND number = ?"
        return bool(self._database.rows(query, scan, stage, number))

    def coverage(self, scan: str, stage: str, number: int) -> list[Stretch]:
        query = "SELECT coverage FROM chunks WHERE scan = ? AND stage = ? AND number = ?"
        [(body,)] = self._database.rows(query, scan, stage, number)
        return unpack(body, list[Stretch], self._database.path)

    def sight(self, scan: str, stage: str, number: int) -> Sight:
        query = "SELECT sight FROM chunks WHERE scan = ? AND stage = ? AND number = ?"
        [(body,)] = self._database.rows(query, scan, stage, number)
        return unpack(body, Sight, self._database.path)

    def output(self, scan: str, stage: str, number: int, kind: type[T]) -> T:
        return self._output(scan, stage, number, kind)

    def outputs(self, scan: str, stage: str, kind: type[T], span: Span = EVERYTHING) -> Iterator[T]:
        """A stage's outputs for the chunks that reach into a span, one at a time and in order."""
        query = (
            "SELECT number FROM chunks WHERE scan = ? AND stage = ? AND end > ? AND start < ?"
            " ORDER BY end"
        )
        for (number,) in self._database.rows(query, scan, stage, *span):
            yield self.output(scan, stage, number, kind)

    def whole_coverage(self, scan: str, stage: str) -> list[Stretch]:
        query = "SELECT coverage FROM chunks WHERE scan = ? AND stage = ?"
        path, rows = self._database.path, self._database.rows(query, scan, stage)
        return [it for (body,) in rows for it in unpack(body, list[Stretch], path)]

    def covered_outputs(
        self, scan: str, stage: str, kind: type[T]
    ) -> Iterator[tuple[list[Stretch], T]]:
        """The coverage and output of every stored chunk in order, read a batch at a time."""
        query = (
            "SELECT number, coverage, output FROM chunks WHERE scan = ? AND stage = ?"
            " AND number > ? ORDER BY number LIMIT 32"
        )
        path, last = self._database.path, -1
        while rows := self._database.rows(query, scan, stage, last):
            last = rows[-1][0]
            for _, coverage, output in rows:
                yield unpack(coverage, list[Stretch], path), unpack(output, kind, path)

    def save_result(self, scoring: Scoring, scan: str, result: Result) -> None:
        """Add chunks. Those from other stages then no longer count as scanned."""
        self._save_result(scoring.id, scoring.model_sha256, scan, result)

    def _save_result(self, topic: str, model: str, scan: str, result: Result) -> None:
        owner = topic, model, scan, " ".join(result.stages)
        rows = [
            (*owner, number, pack(coverage), _to_bytes(regions), pack(sight), pack(opinions))
            for number, (coverage, regions, sight, opinions) in result.chunks.items()
        ]
        with self._database.transaction() as sql:
            if result is _DROPPED:
                sql.execute(
                    "DELETE FROM scores WHERE topic = ? AND model = ? AND scan = ?", owner[:3]
                )
            sql.executemany("REPLACE INTO scores VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def drop_result(self, scoring: Scoring, scan: str) -> None:
        """An empty chunk from no stage takes its place, by which other windows learn of it."""
        self.save_result(scoring, scan, _DROPPED)

    def drop_results(self, recording: Recording) -> None:
        """Of every topic and model, and however the recording was scanned."""
        query = "SELECT DISTINCT topic, model, scan FROM scores WHERE scan LIKE ? || '/%'"
        for topic, model, scan in self._database.rows(query, recording.id):
            self._save_result(topic, model, scan, _DROPPED)

    def erase(self, recording: Recording, scorings: Mapping[str, Scoring]) -> None:
        """Free the space that a deleted recording's index, outputs and present scores take."""
        names = f"{recording.id}/*"
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM indexes WHERE reading GLOB ?", [names])
            sql.execute("DELETE FROM chunks WHERE scan GLOB ?", [names])
            for owner in _models(scorings).items():
                query = "DELETE FROM scores WHERE topic = ? AND model = ? AND scan GLOB ?"
                sql.execute(query, (*owner, names))

    def keep_loaded(self, scans: Container[str]) -> None:
        """Drop the scores of all other scans from memory. They stay on the disk."""
        with self._lock:
            kept = {key: it for key, it in self._loaded.results.items() if key[1] in scans}
            self._loaded = self._loaded._replace(results=kept)

    def reload(self, scan: str) -> None:
        """Read again the scores of a scan that `keep_loaded` dropped."""
        query = f"{_SCORES} topic = ? AND model = ? AND scan = ? AND +id <= ? ORDER BY +id"
        with self._lock:
            models, last_row, results = self._loaded
            for owner in models.items():
                results = self._extended(
                    results, self._database.rows(query, *owner, scan, last_row)
                )
            self._loaded = _Loaded(models, last_row, results)

    def refresh(self, scorings: Mapping[str, Scoring]) -> None:
        """Read the scores that are new. A result without any stays the same object."""
        models = _models(scorings)
        query = (
            f"{_SCORES} id > ?"
            f" AND (+topic, +model) IN (VALUES {', '.join(['(?, ?)'] * len(models))}) ORDER BY id"
        )
        with self._lock:
            loaded = self._loaded if self._loaded.models == models else _Loaded(models, 0, {})
            values = [value for pair in models.items() for value in pair]
            if rows := self._database.rows(query, loaded.last_row, *values):
                loaded = _Loaded(models, rows[-1][0], self._extended(loaded.results, rows))
            self._loaded = loaded

    def results(self, scorings: Mapping[str, Scoring]) -> Results:
        """As of the last `refresh`."""
        loaded = self._loaded
        return loaded.results if loaded.models == _models(scorings) else {}

    def copy_to(self, folder: Path) -> None:
        self._database.copy_to(folder / FILE)

    def close(self) -> None:
        self._database.close()

    def _read_output(self, scan: str, stage: str, number: int, kind: type[T]) -> T:
        query = "SELECT output FROM chunks WHERE scan = ? AND stage = ? AND number = ?"
        [(body,)] = self._database.rows(query, scan, stage, number)
        return unpack(body, kind, self._database.path)

    def _extended(self, results: Results, rows: Sequence[tuple]) -> Results:
        results, path = dict(results), self._database.path
        by_scan = sorted(rows, key=itemgetter(1, 2))  # within a scan, still in the order of saving
        for (topic, scan, stages), group in groupby(by_scan, itemgetter(1, 2, 3)):
            chunks = {
                number: ScoredChunk(
                    unpack(coverage, list[Stretch], path),
                    _from_bytes(regions),
                    unpack(sight, Sight, path),
                    unpack(opinions, _OPINIONS, path),
                )
                for *_, number, coverage, regions, sight, opinions in group
            }
            keys, old = tuple(stages.split()), results.get((topic, scan), NOTHING)
            if old.stages == keys:
                results[topic, scan] = replace(old, chunks={**old.chunks, **chunks})
            else:
                results[topic, scan] = Result(keys, chunks, old.regions if keys else None)
        return results


def _index_name(recording: Recording) -> str:
    """An index made again has another name, so the old one stays until the case has moved to it."""
    return f"{recording.reading} {recording.reader}".strip()


def _models(scorings: Mapping[str, Scoring]) -> dict[str, str]:
    return {topic: scoring.model_sha256 for topic, scoring in scorings.items()}


def _to_bytes(scores: Scores) -> bytes:
    return np.rec.fromarrays([scores.spans, scores.boxes, scores.values], _REGION).tobytes()


def _from_bytes(packed: bytes) -> Scores:
    rows = np.frombuffer(packed, _REGION)
    return Scores(rows["spans"], rows["boxes"], rows["values"])
