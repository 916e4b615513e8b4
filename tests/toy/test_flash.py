"""A detector that Affray has never heard of gets all the way to the report."""

import pytest
from pypdf import PdfReader

from affray.case import models
from affray.case.records import MarkKind
from affray.core.span import Span
from affray.detect import observe
from affray.detect.registry import DETECTORS
from affray.export.destination import Destination
from affray.learn import library
from affray.review.items import Place
from affray.review.session import Review
from affray.train.dataset import read_dataset
from affray.workflows import teaching
from affray.workflows.reporting import export_report
from affray.workflows.scanning import Scanning
from tests.cases import Motion, add
from tests.scan.scenes import InlinePool
from tests.toy import flash


@pytest.fixture
def video(tmp_path, monkeypatch):
    flash.register(monkeypatch)
    return flash.write_flash(tmp_path / "yard.mp4")


@pytest.fixture
def both(review, video):
    """A fight was found first. Then the case was asked to look for flashes, and found one too."""
    key = add(review, video, Motion(9, 17, 0.9))
    models.choose(review.case, "flash")
    assert review.refresh().sources[key].status == "partial"
    Scanning(review, InlinePool()).run()
    assert review.refresh().sources[key].status == "complete"
    return {item.topic: item for item in review.board.queue()}


def test_its_flag_joins_the_queue_and_has_a_threshold_of_its_own(review, both):
    assert both["flash"].parts[0].span == pytest.approx((9, 17), abs=0.2)
    assert review.board.queue(topic="flash") == [both["flash"]]
    review.settings.set_threshold(0.99, "flash")
    assert review.refresh().queue() == [both["violence"]]


def test_a_verdict_hides_only_the_flags_of_its_topic(review, both):
    review.verdicts.judge([both["flash"]], MarkKind.FALSE_ALARM)
    assert review.refresh().queue(kinds=[MarkKind.UNREVIEWED]) == [both["violence"]]
    review.verdicts.add(both["flash"].parts, MarkKind.INCIDENT, topic="violence")
    verdicts = {item.topic: item.kind for item in review.refresh().queue()}
    assert verdicts == {"flash": MarkKind.FALSE_ALARM, "violence": MarkKind.INCIDENT}


def test_its_clips_enter_the_library_and_teach_nothing_about_violence(review, both):
    review.verdicts.judge([both["flash"]], MarkKind.INCIDENT)
    review.verdicts.add([Place(both["flash"].recording, Span(20, 24))], MarkKind.FALSE_ALARM)
    assert teaching.sync_library(review) == []
    clips = {clip.topic: clip for clip in library.clips()}
    assert (clips["flash"].label, clips["flash"].box) == ("flash", both["flash"].box)
    assert [it.path for it in read_dataset(library.folder())] == [clips["violence"].file]
    assert clips["flash"].file.name in (library.folder() / "labels-flash.csv").read_text()
    assert teaching.learn().library.incidents == 0


def test_the_report_speaks_of_it_even_where_the_detector_is_unknown(review, both, tmp_path):
    review.verdicts.judge([both["flash"]], MarkKind.INCIDENT)
    del DETECTORS["flash"]
    with Review(review.case.folder) as elsewhere:
        dossier = export_report(elsewhere, Destination(tmp_path / "report.pdf"))
    assert [row.topic for row in dossier.incidents] == ["flash"]
    assert [row.topic for row in dossier.unreviewed_flags] == ["violence"]
    pages = PdfReader(tmp_path / "report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in ["Incident 1 (glare)", "free of glare", "nothing but brightness", "flash-1"]:
        assert words in text


def test_two_detectors_share_one_decoding(review, video, monkeypatch):
    decoded, original = [], observe.observe

    def counted(reader, windows):
        decoded.extend(windows[:, 0])
        return original(reader, windows)

    monkeypatch.setattr("affray.scan.idle.observe", counted)
    [key] = review.add([video]).recordings.values()
    models.choose(review.case, "flash")
    Scanning(review, InlinePool()).run()
    assert all(result.chunks for result in review.refresh().sources[key].results.values())
    assert len(decoded) == len(set(decoded)) > 0
