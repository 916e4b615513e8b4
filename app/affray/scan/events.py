"""What a scanner is asked to do, and what it reports."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from affray.core.coverage import Stretch
from affray.core.samples import Samples
from affray.footage.index import NO_OVERRIDES, Index, Overrides


@dataclass(frozen=True)
class Job:
    """One recording to scan. What is known from an earlier scan is not worked out again."""

    path: Path
    overrides: Overrides = NO_OVERRIDES
    sha256: str | None = None
    load_index: Callable[[], Index | None] | None = None  # called only when its turn comes
    done: frozenset[int] = frozenset()  # the numbers of chunks to leave out


class Analysis(NamedTuple):
    """What was found in one chunk. Its coverage adds to the gaps in the index."""

    samples: Samples
    coverage: list[Stretch]


class Hashed(NamedTuple):
    key: Hashable
    sha256: str


class Indexed(NamedTuple):
    key: Hashable
    found: Index


class Analysed(NamedTuple):
    key: Hashable
    number: int  # in `plan_chunks`
    analysis: Analysis


class Finished(NamedTuple):
    """The last word on a job. With a problem, some or all of its chunks are still to do."""

    key: Hashable
    problem: str | None


Event = Hashed | Indexed | Analysed | Finished
