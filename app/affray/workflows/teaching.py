"""Keeping the library in step with verdicts. The case is the truth, and the library follows."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from affray.case import intake
from affray.case.case import Case
from affray.case.known import recent_cases
from affray.case.models import model_of
from affray.case.records import Mark, MarkKind, Part
from affray.case.scans import scan_key
from affray.case.store import Records, is_case
from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.progress import Progress, part, silent
from affray.core.samples import Samples
from affray.core.span import Span, subtract
from affray.core.timecode import format_time
from affray.detect.violence.model import Model
from affray.detect.windows import plan_windows
from affray.footage.cutting import Cut, full_size, join
from affray.footage.index import Index
from affray.footage.reader import Reader
from affray.learn import adaptation, library
from affray.learn.adaptation import LearningReport
from affray.learn.library import LibraryClip
from affray.review.items import Place, mark_item, windows_in
from affray.review.session import Review, open_paths
from affray.review.sources import Source
from affray.review.verdicts import Verdicts

_TEACHING = (MarkKind.INCIDENT, MarkKind.FALSE_ALARM)


def sync_library(review: Review, progress: Progress = silent) -> list[str]:
    """Add, relabel and remove this case's clips. Returns why any could not be made yet."""
    case = review.case.records.details.case
    with library.locked(case):
        try:
            missing = _update_shelf(review.case)
            return list(_cut_all(review, missing, progress))
        finally:
            library.write_table()


def label(
    file: Path, span: Span, violent: bool, case: Path | None, progress: Progress = silent
) -> LibraryClip:
    """Give a stretch of one file its verdict, and put it in the library."""
    if file.is_dir():
        raise AffrayError(f"{file} is a folder. Name one recording.")
    with open_paths([file], part(progress, 0.0, 0.1), case=case) as review:
        if not review.added.recordings:
            raise AffrayError(f"{file} is not a recording.")
        [key] = review.added.recordings.values()
        intake.verify(review.case, review.case.recording(key), part(progress, 0.1, 0.3))
        _check_range(review.index(key, part(progress, 0.3, 0.5)), span)
        item = review.verdicts.add([Place(key, span)], _kind(violent))
        problems = sync_library(review, part(progress, 0.5, 1.0))
        for clip in library.clips(review.board.details.case):
            if clip.mark == item.key:
                return clip
    raise AffrayError(" ".join(["The verdict is saved, but has no clip.", *problems]))


def relabel(clip: LibraryClip, violent: bool) -> None:
    """Change the verdict behind a clip. If its case is gone, only the clip changes."""
    with library.locked(clip.case), _case_of(clip) as case:
        if case is None:
            library.update(replace(clip, violent=violent))
        else:
            if mark := case.records.marks.get(clip.mark):
                Verdicts(case).judge([mark_item(mark)], _kind(violent))
            _update_shelf(case)
    library.write_table()


def learn(progress: Progress = silent) -> LearningReport:
    """Learn from the library, once it is rid of any verdict that was undone just before a kill."""
    for clip in {clip.case: clip for clip in library.clips()}.values():
        with library.locked(clip.case), _case_of(clip) as case:
            if case:
                _update_shelf(case)
    library.write_table()
    return adaptation.learn(progress)


def delete(clips: Sequence[LibraryClip]) -> None:
    """Delete clips from the library. Their verdicts stay in their cases."""
    try:
        for clip in clips:
            library.delete(clip)
    finally:
        library.write_table()


@contextmanager
def _case_of(clip: LibraryClip) -> Iterator[Case | None]:
    """None if the case has gone, or another has taken its folder."""
    folders = [known.folder for known in recent_cases() if known.case == clip.case]
    for folder in filter(is_case, [*folders, clip.case_folder]):
        with closing(Case(folder)) as case:
            if case.records.details.case == clip.case:
                yield case
                return
    yield None


def _kind(violent: bool) -> MarkKind:
    return MarkKind.INCIDENT if violent else MarkKind.FALSE_ALARM


def _check_range(index: Index, span: Span) -> None:
    index.frame_on_show(span.start)
    if span.end > index.duration + 1 / index.rate:
        end, last = format_time(span.end), format_time(index.duration)
        raise AffrayError(f"{end} is outside {index.path.name}, which ends at {last}.")


def _update_shelf(case: Case) -> list[tuple[Mark, Part]]:
    """Do all that needs no footage. Returns the stretches that have yet to be cut."""
    records = case.refresh()
    stretches = {
        _clip_id(records, mark, stretch): (mark, stretch)
        for mark in records.marks.values()
        if mark.kind in _TEACHING
        for stretch in mark.parts
    }
    library.keep_only(records.details.case, stretches)
    for held in library.clips(records.details.case):
        clip = _clip(records, *stretches.pop(held.id), case.folder, held.box)
        if clip.verdict == held.verdict:
            clip = replace(clip, violent=held.violent)
        if clip != held:
            library.update(clip)
    return list(stretches.values())


def _cut_all(
    review: Review, missing: Sequence[tuple[Mark, Part]], progress: Progress
) -> Iterator[str]:
    for done, (mark, stretch) in enumerate(missing):
        step = part(progress, done / len(missing), (done + 1) / len(missing))
        try:
            _cut(review, mark, stretch, step)
        except AffrayError as error:
            yield str(error)


def _cut(review: Review, mark: Mark, stretch: Part, progress: Progress) -> None:
    case = review.case
    if library.was_deleted(_clip(case.records, mark, stretch, case.folder, None)):
        return
    intake.verify(case, case.recording(stretch.recording), part(progress, 0.0, 0.2))
    source = review.refresh().sources[stretch.recording]
    if source.recording.hazard and any(stretch.span.overlap(it) for it in source.unanalysed):
        raise AffrayError(source.recording.failure)
    index, model = case.index(stretch.recording), model_of(case)
    samples = _samples(case, source, index, stretch.span, model)
    scores = model.score(samples)
    box = Box(*scores.boxes[scores.values.argmax()].tolist()) if len(scores) else None
    runs = map(index.frames_in, subtract([stretch.span], source.spans(State.UNREADABLE)))
    if not (cuts := [Cut(index, frames) for frames in runs if frames]):
        raise AffrayError(f"{index.path.name} is damaged throughout the marked stretch.")

    def cut(path: Path) -> None:
        join(cuts, path, full_size(cuts), sound=False, progress=part(progress, 0.2, 1.0))

    library.add(_clip(case.records, mark, stretch, case.folder, box), cut, samples, model.extractor)


def _samples(case: Case, source: Source, index: Index, span: Span, model: Model) -> Samples:
    """What a scan sees in a stretch, within the zones. Only what is not scanned yet is decoded."""
    if any(span.overlap(rest) for rest in source.unanalysed):
        from affray.detect.violence.describe import describe  # slow to import, and seldom needed

        windows = plan_windows(index)
        with Reader(index) as reader:
            samples = describe(reader, windows[windows_in(windows, span)], model.extractor)
    else:
        scan = scan_key(source.recording, case.records.details)
        samples = Samples.join(case.scans.samples(scan, span))
        samples = samples[windows_in(samples.spans, span)]
    return source.in_zones(samples)


def _clip_id(records: Records, mark: Mark, stretch: Part) -> str:
    reading = records.recordings[stretch.recording].reading
    return library.digest(mark.id, reading, stretch.first, stretch.stop)


def _clip(
    records: Records, mark: Mark, stretch: Part, folder: Path, box: Box | None
) -> LibraryClip:
    recording = records.recordings[stretch.recording]
    return LibraryClip(
        id=_clip_id(records, mark, stretch),
        violent=mark.kind is MarkKind.INCIDENT,
        source_name=recording.path.name,
        source_sha256=recording.sha256 or "",
        frames=(stretch.first, stretch.stop),
        span=stretch.span,
        box=box,
        camera=records.cameras[recording.camera].name,
        case=records.details.case,
        case_title=records.details.title,
        case_folder=folder,
        mark=mark.id,
        reviewer=mark.author,
        judged=mark.at,
        verdict=f"{mark.kind} {mark.at.timestamp()}",
    )
