"""Keeping the library in step with verdicts. The case is the truth, and the library follows."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from affray.case import intake, models
from affray.case.case import Case
from affray.case.known import recent_cases
from affray.case.records import Mark, MarkKind, Part
from affray.case.scans import scan_name
from affray.case.store import Records, is_case
from affray.core.coverage import State
from affray.core.errors import AffrayError
from affray.core.flags import Scores
from affray.core.geometry import Box
from affray.core.locks import Busy
from affray.core.progress import Progress, part, silent
from affray.core.samples import Samples
from affray.core.span import Span, subtract
from affray.core.timecode import format_time
from affray.detect.violence import VIOLENCE
from affray.detect.violence.detector import ViolenceDetector
from affray.detect.violence.extractor import Extractor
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
from affray.workflows.exporting import recording_at

_TEACHING = (MarkKind.INCIDENT, MarkKind.FALSE_ALARM)


def sync_library(review: Review, progress: Progress = silent) -> list[str]:
    """Add, relabel and remove this case's clips. Returns why any could not be made yet."""
    case = review.case.records.details.case
    try:
        with library.locked(case, progress):
            try:
                missing = _update_clips(review.case)
                return list(_cut_all(review, missing, progress))
            finally:
                library.write_tables()
    except Busy as error:
        return [str(error)]


def label(
    file: Path,
    span: Span,
    violent: bool,
    case: Path | None,
    progress: Progress = silent,
    number: int = 1,
) -> LibraryClip:
    """Give a stretch of one file its verdict, and put it in the library."""
    if file.is_dir():
        raise AffrayError(f"{file} is a folder. Name one recording.")
    with open_paths([file], part(progress, 0.0, 0.1), case=case) as review:
        if not review.added.recordings:
            raise AffrayError(f"{file} is not a recording.")
        [key] = review.added.recordings.values()
        intake.verify(review.case, review.case.recording(key), part(progress, 0.1, 0.3))
        if number > 1:
            review.index(key)  # which brings the file's further recordings into the case
            key = recording_at(review, review.case.recording(key).path, number)
        _check_range(review.index(key, part(progress, 0.3, 0.5)), span)
        item = review.verdicts.add([Place(key, span)], _kind(violent), topic=VIOLENCE.id)
        problems = sync_library(review, part(progress, 0.5, 1.0))
        for clip in library.clips(review.board.details.case):
            if clip.mark == item.key:
                return clip
    raise AffrayError(" ".join(["The verdict is saved, but has no clip.", *problems]))


def relabel(clip: LibraryClip, incident: bool) -> None:
    """Change the verdict behind a clip. If its case is gone, only the clip changes."""
    with library.locked(clip.case), _case_of(clip) as case:
        if case is None:
            library.update(replace(clip, incident=incident))
        else:
            if mark := case.records.marks.get(clip.mark):
                Verdicts(case).judge([mark_item(mark)], _kind(incident))
            _update_clips(case)
    library.write_tables()


def learn(progress: Progress = silent) -> LearningReport:
    """Learn from the library. First check it against its cases: Affray may have been killed."""
    for clip in {clip.case: clip for clip in library.clips()}.values():
        with library.locked(clip.case, progress), _case_of(clip) as case:
            if case:
                _update_clips(case)
    library.write_tables()
    return adaptation.learn(progress)


def delete(clips: Sequence[LibraryClip]) -> None:
    """Delete clips from the library. Their verdicts stay in their cases."""
    try:
        for clip in clips:
            library.delete(clip)
    finally:
        library.write_tables()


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


def _kind(incident: bool) -> MarkKind:
    return MarkKind.INCIDENT if incident else MarkKind.FALSE_ALARM


def _check_range(index: Index, span: Span) -> None:
    index.frame_on_show(span.start)
    if span.end > index.duration + 1 / index.rate:
        end, last = format_time(span.end), format_time(index.duration)
        raise AffrayError(f"{end} is outside {index.path.name}, which ends at {last}.")


def _update_clips(case: Case) -> list[tuple[Mark, Part]]:
    """Do all that needs no footage. Returns the stretches that have yet to be cut."""
    records = case.refresh()
    stretches = {
        _clip_id(records, mark, stretch): (mark, stretch)
        for mark in records.marks.values()
        if mark.kind in _TEACHING and mark.topic in records.scorings
        for stretch in mark.parts
    }
    library.keep_only(records.details.case, stretches)
    for held in library.clips(records.details.case):
        clip = _clip(case, *stretches.pop(held.id), held.box)
        if clip.verdict == held.verdict:
            clip = replace(clip, incident=held.incident)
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
    if library.was_deleted(_clip(case, mark, stretch, None)):
        return
    intake.verify(case, case.recording(stretch.recording), part(progress, 0.0, 0.2))
    source = review.refresh().sources[stretch.recording]
    if source.recording.hazard and any(stretch.span.overlap(it) for it in source.unanalysed):
        raise AffrayError(source.recording.failure)
    index, regions = case.index(stretch.recording), source.regions[mark.topic]
    scores, vectors = regions[windows_in(regions.spans, stretch.span)], None
    if mark.topic == VIOLENCE.id:
        scores, vectors = _vectors(case, source, index, stretch.span)
    box = Box(*scores.boxes[scores.values.argmax()].tolist()) if len(scores) else None
    runs = map(index.frames_in, subtract([stretch.span], source.spans(State.UNREADABLE)))
    if not (cuts := [Cut(index, frames) for frames in runs if frames]):
        raise AffrayError(f"{index.path.name} is damaged throughout the marked stretch.")

    def cut(path: Path) -> None:
        join(cuts, path, full_size(cuts), sound=False, progress=part(progress, 0.2, 1.0))

    library.add(_clip(case, mark, stretch, box), cut, vectors)


def _vectors(
    case: Case, source: Source, index: Index, span: Span
) -> tuple[Scores, tuple[Samples, Extractor]]:
    """What a scan sees in a stretch, within the zones. It is decoded only if that is not stored.

    If the case's model is lost, the active one describes the clip. The case keeps its own.
    """
    own = models.detector_at_hand(case, VIOLENCE.id)
    detector = own or models.active_detector(VIOLENCE.id)
    assert isinstance(detector, ViolenceDetector)
    stage, stored = detector.stages[0], source.results[VIOLENCE.id].stages
    if own and stored and not any(span.overlap(rest) for rest in source.unanalysed):
        scan = scan_name(source.recording, case.records.details)
        samples = Samples.join(case.scans.outputs(scan, stored[0], Samples, span))
        samples = samples[windows_in(samples.spans, span)]
    else:
        windows = plan_windows(index)
        with Reader(index) as reader:
            samples = stage.read(reader, windows[windows_in(windows, span)])
    samples = source.in_zones(samples)
    return detector.model.score(samples), (samples, stage.extractor)


def _clip_id(records: Records, mark: Mark, stretch: Part) -> str:
    reading = records.recordings[stretch.recording].reading
    return library.digest(mark.id, reading, stretch.first, stretch.stop)


def _clip(case: Case, mark: Mark, stretch: Part, box: Box | None) -> LibraryClip:
    assert case.folder, "a temporary case has no verdicts"
    records = case.records
    recording = records.recordings[stretch.recording]
    return LibraryClip(
        id=_clip_id(records, mark, stretch),
        topic=mark.topic,
        incident=mark.kind is MarkKind.INCIDENT,
        source_name=recording.path.name,
        source_sha256=recording.sha256 or "",
        frames=(stretch.first, stretch.stop),
        span=stretch.span,
        box=box,
        camera=records.cameras[recording.camera].name,
        case=records.details.case,
        case_title=records.details.title,
        case_folder=case.folder,
        mark=mark.id,
        reviewer=mark.author,
        judged=mark.at,
        verdict=f"{mark.kind} {mark.at.timestamp()}",
    )
