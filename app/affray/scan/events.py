"""What a scanner is asked to do, and what it reports."""

from collections.abc import Callable, Hashable, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from affray.core.coverage import Stretch
from affray.core.sight import NO_SIGHT, Sight
from affray.core.span import Span
from affray.footage.index import NO_OVERRIDES, Index, Overrides
from affray.footage.track import FIRST, Track


@dataclass(frozen=True)
class Job:
    """One recording to scan. What is known from an earlier scan is not worked out again."""

    path: Path
    overrides: Overrides = NO_OVERRIDES
    sha256: str | None = None
    load_index: Callable[[], Index | None] | None = None  # called only when its turn comes
    # The keys of the stages to run, each with the numbers of its chunks that are done. None is all.
    stages: Mapping[str, Set[int]] | None = None
    track: Track = FIRST


class Analysis(NamedTuple):
    """What one stage found in one chunk. Its coverage adds to the gaps in the index."""

    span: Span  # from the chunk's start to the end of its last window
    coverage: list[Stretch]
    output: bytes  # packed, so that only the stage's detector needs to know its type
    sight: Sight = NO_SIGHT


Analyses = dict[str, Analysis]  # by stage key


class Hashed(NamedTuple):
    key: Hashable
    sha256: str


class Indexed(NamedTuple):
    key: Hashable
    found: Index


class Analysed(NamedTuple):
    key: Hashable
    number: int  # in `plan_chunks`
    analyses: Analyses


class Answered(NamedTuple):
    """A second opinion on one chunk, or why there is none. It may come after `Finished`."""

    key: Hashable
    number: int
    analyses: Analyses
    problem: str | None


class Finished(NamedTuple):
    """The end of a job's stages. With a problem, some or all of its chunks are still to do."""

    key: Hashable
    problem: str | None


Event = Hashed | Indexed | Analysed | Answered | Finished
