"""What scanning has found: indexes, vectors and scores, saved a chunk at a time.

All of it can be made again from the footage. It has a file of its own, so that writing it never
holds up a verdict.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affray.case.database import Database
from affray.case.records import Details, Recording
from affray.core.coverage import Stretch
from affray.core.documents import pack, unpack
from affray.core.errors import AffrayError
from affray.core.flags import Scores
from affray.core.samples import Samples
from affray.core.span import Span
from affray.footage.index import Index

FILE = "scans.sqlite"
EVERYTHING = Span(-np.inf, np.inf)
_REGION = np.dtype([("spans", "<f8", 2), ("boxes", "<i4", 4), ("values", "<f8")])
_SCHEMA = [
    "CREATE TABLE indexes (reading TEXT PRIMARY KEY, body BLOB)",
    "CREATE TABLE chunks (scan TEXT, number INTEGER, start REAL, end REAL, coverage BLOB,"
    " samples BLOB, UNIQUE (scan, number))",
    "CREATE INDEX chunks_by_time ON chunks (scan, end, start, number)",
    "CREATE TABLE scores (id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT, scan TEXT,"
    " number INTEGER, coverage BLOB, regions BLOB, UNIQUE (model, scan, number))",
]


@dataclass(frozen=True, eq=False)
class Result:
    """The chunks of one recording that the case's model has scored."""

    chunks: frozenset[int]
    regions: Scores
    coverage: tuple[Stretch, ...]


NOTHING = Result(frozenset(), Scores.join([]), ())


class _Loaded(NamedTuple):
    model: str
    last_row: int
    results: Mapping[str, Result]


def scan_key(recording: Recording, details: Details) -> str:
    """Names everything that a recording's vectors depend on."""
    extractor = details.model.extractor if details.model else ""
    return f"{recording.reading} {extractor} {'thorough' if details.thorough else 'quick'}"


class Scans:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / FILE, _SCHEMA)
        self._lock = threading.Lock()
        self._loaded = _Loaded("", 0, {})
        self.chunk = lru_cache(4)(self._read_chunk)  # a chunk never changes

    def save_index(self, recording: Recording, index: Index) -> None:
        row = recording.reading, pack(replace(index, path=Path()))
        with self._database.transaction() as sql:
            sql.execute("INSERT OR REPLACE INTO indexes VALUES (?, ?)", row)

    def index(self, recording: Recording) -> Index | None:
        query = "SELECT body FROM indexes WHERE reading = ?"
        for (body,) in self._database.rows(query, recording.reading):
            with suppress(AffrayError):  # it is made again from the footage
                index = unpack(body, Index, self._database.path)
                return replace(index, path=recording.path, identity=recording.identity)
        return None

    def save_chunk(self, scan: str, number: int, coverage: list[Stretch], samples: Samples) -> None:
        start, end = (samples.spans.min(), samples.spans.max()) if len(samples) else (None, None)
        row = scan, number, start, end, pack(coverage), pack(samples)
        with self._database.transaction() as sql:
            sql.execute("INSERT OR IGNORE INTO chunks VALUES (?, ?, ?, ?, ?, ?)", row)

    def chunks(self, scan: str) -> set[int]:
        rows = self._database.rows("SELECT number FROM chunks WHERE scan = ?", scan)
        return {number for (number,) in rows}

    def samples(self, scan: str, span: Span = EVERYTHING) -> Iterator[Samples]:
        """The chunks that reach into a span, one at a time and in order."""
        query = "SELECT number FROM chunks WHERE scan = ? AND end > ? AND start < ? ORDER BY end"
        for (number,) in self._database.rows(query, scan, *span):
            yield self.chunk(scan, number)

    def save_scores(self, model: str, scan: str, scores: Mapping[int, Scores]) -> None:
        with self._database.transaction() as sql:
            sql.executemany(
                "INSERT OR IGNORE INTO scores SELECT NULL, ?, scan, number, coverage, ?"
                " FROM chunks WHERE scan = ? AND number = ?",
                [(model, _to_bytes(rows), scan, number) for number, rows in scores.items()],
            )

    def refresh(self, model: str) -> None:
        """Read the scores that are new. A result without any stays the same object."""
        query = "SELECT id, scan, number, coverage, regions FROM scores WHERE id > ? AND +model = ?"
        with self._lock:
            loaded = self._loaded if self._loaded.model == model else _Loaded(model, 0, {})
            fresh = defaultdict(list)
            if rows := self._database.rows(query, loaded.last_row, model):
                for _, scan, *chunk in rows:
                    fresh[scan].append(chunk)
                results = dict(loaded.results)
                for scan, chunks in fresh.items():
                    results[scan] = self._grown(results.get(scan, NOTHING), chunks)
                loaded = _Loaded(model, max(row[0] for row in rows), results)
            self._loaded = loaded

    def results(self, model: str) -> Mapping[str, Result]:
        """By scan key, as of the last `refresh`."""
        loaded = self._loaded
        return loaded.results if loaded.model == model else {}

    def close(self) -> None:
        self._database.close()

    def _read_chunk(self, scan: str, number: int) -> Samples:
        query = "SELECT samples FROM chunks WHERE scan = ? AND number = ?"
        [(body,)] = self._database.rows(query, scan, number)
        return unpack(body, Samples, self._database.path)

    def _grown(self, result: Result, chunks: list[list]) -> Result:
        numbers, packed, regions = zip(*chunks, strict=True)
        found = (unpack(coverage, list[Stretch], self._database.path) for coverage in packed)
        return Result(
            result.chunks.union(numbers),
            Scores.join([result.regions, _from_bytes(b"".join(regions))]),
            (*result.coverage, *chain.from_iterable(found)),
        )


def _to_bytes(scores: Scores) -> bytes:
    return np.rec.fromarrays([scores.spans, scores.boxes, scores.values], _REGION).tobytes()


def _from_bytes(packed: bytes) -> Scores:
    rows = np.frombuffer(packed, _REGION)
    return Scores(rows["spans"], rows["boxes"], rows["values"])
