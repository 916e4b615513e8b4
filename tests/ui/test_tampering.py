"""A camera that goes blind, from the scan to the queue and the report."""

import csv

from pypdf import PdfReader

from affray.case.records import MarkKind
from affray.learn import library
from affray.workflows.reporting import export_package
from affray.workflows.scanning import Scanning
from affray.workflows.teaching import sync_library
from tests.scan.cameras import camera, covered, turned, view
from tests.scan.scenes import InlinePool


def test_tampering_is_played_judged_and_reported_but_teaches_nothing(user, review, tmp_path):
    films = {
        "ch01_20260314093000": lambda time: view(0) if time < 7 else covered(time),
        "ch01_20260314093015": covered,  # still the same blindness
        "ch02_20260314093000": lambda time: view(0) if time < 9 else turned(time),
    }
    review.add([camera(tmp_path / f"{name}.mp4", 15, draw) for name, draw in films.items()])
    review.settings.set_threshold(1.0)  # the plain model's scores of real motion mean nothing
    Scanning(review, InlinePool()).run()
    user.open_case(review)
    blind, moved = user.board.queue("time")
    assert "covered lens" in blind.reason and "turned away" in moved.reason
    user.press("Down")
    assert user.chosen == blind and "Tampering" in user.station.verdict_bar.title.text()
    user.frame()
    user.press("Y")
    user.frame()
    assert [item.kind for item in review.refresh().queue("time")] == [
        MarkKind.INCIDENT,
        MarkKind.UNREVIEWED,
    ]
    assert (sync_library(review), library.clips()) == ([], [])

    export_package(review, tmp_path / "package")

    def table(name, *columns):
        lines = (tmp_path / f"package/tables/{name}.csv").read_text(encoding="utf-8-sig")
        return [tuple(row[key] for key in columns) for row in csv.DictReader(lines.splitlines())]

    events = [("blind", "incident"), ("turned", "unreviewed")]
    assert table("camera_events", "kind", "verdict") == events
    assert table("unreviewed_flags") == []
    assert ("too_poor", "no_picture") in table("coverage", "state", "cause")
    pages = PdfReader(tmp_path / "package/report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in ["Incident 1 (tampering)", "Covered lens, darkness", "Camera turned away"]:
        assert words in text
