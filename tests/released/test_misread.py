"""A case on files that 0.1.0 read wrongly keeps its work on the same pictures."""

from pathlib import Path

import pytest

from affray.case import integrity
from affray.case.redactions import Redactions
from affray.export.destination import Destination
from affray.footage.reader import Reader
from affray.review.session import Review
from affray.workflows.exporting import case_exhibit
from affray.workflows.reporting import export_report
from affray.workflows.rescanning import reason_to_rescan, rescan
from affray.workflows.scanning import Scanning
from tests.released.samples import copy_of
from tests.scan.scenes import InlinePool, scan
from tests.videos import number_of

FOOTAGE = Path(__file__).parents[1] / "field-files"


@pytest.fixture
def review(tmp_path):
    with Review(copy_of(tmp_path) / "misread") as opened:
        yield opened


def pictures(review, recording, frames):
    with Reader(review.index(recording)) as reader:
        return [number_of(picture.rgb(), 10) for picture in reader.pictures(frames)]


def test_it_opens_and_plays_as_it_was_until_it_is_scanned_again(review):
    durations = {it.path.name: it.duration for it in review.board.sources.values()}
    assert (durations["one-tick-apart.mp4"], durations["wild-first-stamp.mp4"]) == (1.8, 39_608)
    marks = review.case.records.marks
    for mark in marks.values():
        assert review.case.part(mark.parts[0].recording, mark.parts[0].span) == mark.parts[0]
    assert review.relink([FOOTAGE]) == len(marks) == 6
    Scanning(review, InlinePool()).run()
    assert review.case.records.marks == marks
    [part] = next(it for it in marks.values() if it.note == "dav-mid-record.dav").parts
    assert pictures(review, part.recording, part.frames) == [*range(70, 80)]
    assert reason_to_rescan(review)


def test_a_new_scan_mends_it_and_moves_nothing_off_its_pictures(review, plain, tmp_path):
    review.relink([FOOTAGE])
    rescan(review)
    Scanning(review, InlinePool()).run()
    sources, records = review.refresh().sources, review.case.records
    assert len(sources) == len(records.marks) == 7
    for mark in records.marks.values():
        [part] = mark.parts
        source = sources[part.recording]
        fresh = scan(source.path)[source.recording.track.number - 1]
        assert (source.recording.facts, source.coverage) == (fresh.facts, fresh.coverage)
        [mask] = case_exhibit(review, source.id).redaction.masks
        assert part.frames == source.viewing.parts[0].frames == mask.frames
        assert source.watched == [part.span] == [review.index(source.id).span_of(part.frames)]
        shown = pictures(review, source.id, part.frames)
        assert source.recording.track.number == 2 or shown == [*range(70, 80)]
        blended = mark.note == "dav-two-channels.dav"
        assert bool(mark.link) == blended
        assert records.of(Redactions)[source.id].cleared == (() if blended else (part.frames,))
        lefts = [mask.box_at(number).x for number in part.frames]
        first = 9 * (source.recording.track.number - 1)
        assert lefts == [*(range(first, 172, 18) if blended else range(0, 172, 19))]
    assert (reason_to_rescan(review), integrity.alterations(review.case)) == (None, [])
    dossier = export_report(review, Destination(tmp_path / "report.pdf"), redacted=False)
    assert {it.timing for it in dossier.sources} == {
        "timestamps",
        "evened timestamps",
        "stated rate",
    }
