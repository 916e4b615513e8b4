"""Scanning a batch of files, and what there is to say of each."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from affray.core.coverage import Stretch, cover
from affray.core.flags import Scores, curve
from affray.core.progress import Progress, silent
from affray.detect.violence.model import Model, load_model
from affray.footage.clock import RecorderClock
from affray.footage.index import NO_OVERRIDES, Index, Overrides
from affray.scan.events import Analysed, Finished, Hashed, Indexed, Job
from affray.scan.pool import Pool
from affray.scan.scanner import Scanner


@dataclass(frozen=True)
class RecordingResult:
    """One recording, scanned as far as it could be."""

    path: Path
    sha256: str | None
    problem: str | None
    duration: float | None = None  # None if it is unreadable, as are the size and the clock
    size: tuple[int, int] | None = None
    clock: RecorderClock | None = None
    warnings: Sequence[str] = ()
    coverage: Sequence[Stretch] = ()
    curve: Scores = field(default_factory=lambda: Scores.join([]))

    @property
    def status(self) -> Literal["complete", "partial", "unreadable"]:
        if self.duration is None:
            return "unreadable"
        return "partial" if self.problem else "complete"

    @property
    def peak_score(self) -> float | None:
        """None if nothing could be judged, which is not the same as nothing to find."""
        judged = any(stretch.state.judged for stretch in self.coverage)
        return self.curve.peak if judged else None


class BatchResult(NamedTuple):
    model: Model
    threshold: float
    recordings: list[RecordingResult]


@dataclass
class _Tally:
    path: Path
    sha256: str | None = None
    index: Index | None = None
    coverage: list[Stretch] = field(default_factory=list)
    regions: list[Scores] = field(default_factory=list)

    def add(self, event: Hashed | Indexed | Analysed, model: Model) -> None:
        match event:
            case Hashed(_, sha256):
                self.sha256 = sha256
            case Indexed(_, index):
                self.index = index
            case Analysed(_, _, (samples, coverage)):
                self.coverage += coverage
                self.regions += [model.score(samples)] if len(samples) else []

    def findings(self, problem: str | None) -> RecordingResult:
        if self.index is None:
            return RecordingResult(self.path, self.sha256, problem)
        index = self.index.with_gaps(self.coverage)
        return RecordingResult(
            path=self.path,
            sha256=self.sha256,
            problem=" ".join(filter(None, [problem, index.problem])) or None,
            duration=index.duration,
            size=index.size,
            clock=index.clock,
            warnings=index.warnings,
            coverage=cover(index.duration, [*index.gaps, *self.coverage]),
            curve=curve(Scores.join(self.regions)),
        )


def scan_files(
    paths: Sequence[Path],
    model_path: Path,
    overrides: Overrides = NO_OVERRIDES,
    threshold: float | None = None,
    *,
    thorough: bool = False,
    pool: Pool | None = None,
    progress: Progress = silent,
) -> BatchResult:
    """Scan files outside any case. The findings are in the order of the paths."""
    model = load_model(model_path)
    tallies: dict[Hashable, _Tally] = {key: _Tally(path) for key, path in enumerate(paths)}
    findings: dict[Hashable, RecordingResult] = {}
    with Scanner(model.extractor, thorough=thorough, pool=pool) as scanner:
        for key, path in enumerate(paths):
            scanner.add(key, Job(path, overrides))
        while scanner.busy:
            for event in scanner.poll():
                if isinstance(event, Finished):
                    findings[event.key] = tallies.pop(event.key).findings(event.problem)
                else:
                    tallies[event.key].add(event, model)
            if job := scanner.current:
                progress(scanner.share, f"Scanning {job.path.name}")
    threshold = model.threshold if threshold is None else threshold
    return BatchResult(model, threshold, [findings[key] for key in range(len(paths))])
