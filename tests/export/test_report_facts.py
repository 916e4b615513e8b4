"""The report counts, pictures and times things as they are, and owns up to what it cannot show."""

import os
from pathlib import Path

import numpy as np
import pytest

from affray.case import intake
from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.export import caption, package
from affray.export.caption import Caption
from affray.export.clips import plan_clip
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN
from affray.export.strips import camera_strips
from affray.export.tables import labelled_marks
from affray.review.items import Place
from affray.review.session import Review
from affray.workflows.batch import scan_files
from affray.workflows.exporting import case_excerpts, case_exhibit, export_clip, export_still
from affray.workflows.reporting import export_package, export_report
from tests.cases import tamper
from tests.export.playing import pdf_pictures, pdf_text
from tests.scan.scenes import InlinePool
from tests.videos import number_of, write_video

FONTLESS = "\U0010fffd"  # for private use, and so in no font


@pytest.fixture
def record(review, tmp_path):
    def record(name="ch01_20260314093000.mp4", seconds=6):
        path = write_video(tmp_path / name, seconds * 10, size=(96, 72))
        [key] = review.add([path]).recordings.values()
        review.index(key)
        return key

    return record


def mark(review, key, start=1, end=3, kind=MarkKind.INCIDENT, note=""):
    return review.verdicts.add([Place(key, Span(start, end))], kind, note)


def reported(review, folder):
    dossier = export_report(review, Destination(folder / "report.pdf", overwrite=True))
    return dossier, pdf_text(folder / "report.pdf")


def actions(review):
    return [entry.fields["action"] for entry in review.case.entries()]


def test_linked_views_are_one_incident(review, record, tmp_path):
    one, two = record(), record("ch02_20260314093000.mp4", 7)
    views = [mark(review, one), mark(review, two, 2, 4), mark(review, two, 0, 1, MarkKind.BOOKMARK)]
    review.verdicts.link(views)
    mark(review, one, 5, 6)
    _, dossier = export_package(review, tmp_path / "out")
    assert [(it.label, it.view, it.camera, it.same_event_as) for it in dossier.incidents] == [
        ("Incident 1", 1, "ch01", "Bookmark 1"),
        ("Incident 1", 2, "ch02", "Bookmark 1"),
        ("Incident 2", 1, "ch01", ""),
    ]
    assert {
        (it.name.split("_2026")[0], it.camera) for it in dossier.clips if it.label != "Bookmark 1"
    } == {
        ("clips/incident-001-view-1_ch01", "ch01"),
        ("clips/incident-001-view-2_ch02", "ch02"),
        ("clips/incident-002_ch01", "ch01"),
    }
    text = pdf_text(tmp_path / "out/report.pdf")
    assert "Incidents 2" in text and "Incident 1, view 2" in text and "Incident 3" not in text


def test_a_bookmarks_chosen_frame_comes_first(review, record, tmp_path):
    mark(review, record(), 1.7, 3.7, MarkKind.BOOKMARK)
    dossier, _ = reported(review, tmp_path)
    shown = [number_of(picture) for picture in pdf_pictures(tmp_path / "report.pdf")]
    assert shown[1:] == [row.first_frame for row in dossier.stills]
    assert shown[0] == shown[1] == 17 < shown[2] < shown[3]  # the first is in the sequence


def test_a_corrected_time_says_so_wherever_it_stands(review, record, tmp_path, monkeypatch):
    key = record()
    mark(review, key), mark(review, key, 4, 5, MarkKind.UNSURE)
    assert "orrected by" not in reported(review, tmp_path)[1]
    review.settings.set_clock(review.board.sources[key].camera.id, -92.5, None)
    dossier, text = reported(review, tmp_path)
    for words in [
        "2026-03-14 09:31:33 corrected by +0:01:32.500",  # the summary
        "2026-03-14 09:31:36 corrected by +0:01:32.500",  # a list
        "ch01 Clock corrected by +0:01:32.500",  # the timeline
        "Corrected time 2026-03-14 09:31:33.500",
        "read 2026-03-14 09:30:01.000 at the start",
    ]:
        assert words in text
    assert dossier.incidents[0].clock_error == -92.5
    monkeypatch.setattr("affray.export.exhibit.Caption", lambda words, width: words)
    assert case_exhibit(review, key).caption(400).endswith("clock corrected by +0:01:32.500")


def test_timelines_share_a_scale_and_those_that_overlap_share_a_start(review, record):
    lengths = {"ch01_20260314093000": 4, "ch02_20260314093002": 6, "ch03_20200101000000": 3, "x": 5}
    for name, seconds in lengths.items():
        mark(review, record(f"{name}.mp4", seconds), 0, 2)
    strips = camera_strips(board := review.refresh(), labelled_marks(board))
    assert [strip.seconds for strip in strips] == pytest.approx([8] * 4)
    bars = np.array([strip.bars["incident"][0] for strip in strips])
    assert bars == pytest.approx(np.array([[0, 0.25], [0.25, 0.5], [0, 0.25], [0, 0.25]]))
    assert strips[0].ticks == strips[1].ticks
    assert [strip.ticks[-1] for strip in strips[2:]] == ["00:00:08\n2020-01-01", "0:00:08"]


@pytest.mark.parametrize("what", ["clip", "still", "report", "package"])
def test_an_export_is_logged_once_it_has_its_name_and_has_a_trace_before(
    what, review, record, tmp_path, monkeypatch
):
    [place] = mark(review, key := record()).parts
    out = tmp_path / {"clip": "o.mp4", "still": "o.png", "report": "o.pdf", "package": "o"}[what]
    clip, to = plan_clip(case_excerpts(review, [place]), PLAIN), Destination(out)
    export = {
        "clip": lambda: export_clip(review, clip, to),
        "still": lambda: export_still(review, case_exhibit(review, key), 1, to),
        "report": lambda: export_report(review, to),
        "package": lambda: export_package(review, out),
    }[what]
    at_the_rename = []

    def rename(scratch, path):
        if path == out:
            at_the_rename.extend(actions(review))
            raise PermissionError(13, "Access is denied")
        os.replace(scratch, path)  # noqa: PTH105

    with monkeypatch.context() as patch, pytest.raises(AffrayError, match="was not written"):
        patch.setattr(Path, "replace", rename)
        patch.setattr(Path, "rename", rename)
        export()
    assert f"{what} begun" in at_the_rename
    assert actions(review)[-1] == f"{what} abandoned" and f"export {what}" not in actions(review)
    assert reported(review, tmp_path)[0].clips == []
    export()
    assert out.exists() and actions(review)[-1] == f"export {what}"


def test_skipped_files_of_a_scan_reach_the_report(plain, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    (drive / "Export.EXE").write_bytes(b"MZ\0\0")
    (drive / "read me.txt").write_text("Words")
    scan_files([drive], case=tmp_path / "case", pool=InlinePool())
    with Review(tmp_path / "case") as review:
        dossier, text = reported(review, tmp_path)
    assert [row.may_hold_footage for row in dossier.left_out] == [True, False]
    assert "1 program (.exe) may hold footage" in text
    assert "Export.EXE" in text and "not footage: 1 file" in text and "read me.txt" in text


def test_a_character_without_a_font_is_spelt_out(review, record, tmp_path):
    key = record()
    mark(review, key, note="Café e\u0301 Свидетель\u200d")
    assert "no font" not in reported(review, tmp_path)[1]
    mark(review, key, note=f"a{FONTLESS}b\udcffc")
    dossier, text = reported(review, tmp_path)
    assert "a[U+10FFFD]b[U+DCFF]c" in text and "There was no font for 2 characters" in text
    assert FONTLESS in dossier.incidents[0].note


def test_a_caption_spells_it_out_too():
    def drawn(words):
        return Caption(words, caption.MIN_WIDTH).below(np.zeros((2, 2, 3), np.uint8), "0")

    said = "[U+10FFFD]  ·  [U+…] is a character for which there was no font"
    assert np.array_equal(drawn(FONTLESS), drawn(said))


@pytest.mark.parametrize("hashed", [True, False])
def test_a_file_taken_in_while_it_was_copied_blocks_nothing_once_added_again(
    hashed, review, record, tmp_path
):
    mark(review, first := record(seconds=4), note="On the first part")
    if hashed:
        intake.verify(review.case, review.case.recording(first))
    write_video(review.case.recording(first).path, 45)
    with pytest.raises(AffrayError, match="CHANGED"):
        reported(review, tmp_path)
    record(seconds=5)
    mark(review, record(seconds=6), 4, 5)
    _, dossier = export_package(review, tmp_path / "out")
    assert sorted(row.check for row in dossier.sources) == ["hashed again", "replaced", "replaced"]
    assert [row.note for row in dossier.incidents] == ["On the first part", ""]
    assert {row.label for row in dossier.clips + dossier.stills} == {"Incident 2"}
    assert package.verify(tmp_path / "out").intact
    text = reported(review, tmp_path)[1]
    for words in ("1 recording from 1 camera, lasting 6 s", "and added again", "Original lost"):
        assert words in text


@pytest.mark.parametrize("edit", ["'$.kind', 'false_alarm'", "'$.parts[0][2]', 9999"])
def test_an_edited_verdict_is_on_the_first_page(edit, review, record, tmp_path):
    mark(review, record())
    assert "does not agree" not in reported(review, tmp_path)[1]
    tamper(
        review.case.folder, f"UPDATE records SET body = json_set(body, {edit}) WHERE kind = 'Mark'"
    )
    with Review(review.case.folder) as again:
        warning = reported(again, tmp_path)[1].partition("Summary")[0]
    assert "does not agree with its audit log" in warning and "log has as “incident”" in warning
