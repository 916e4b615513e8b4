import csv
import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from affray.case.records import MarkKind
from affray.core.errors import AffrayError, Cancelled
from affray.core.files import sha256
from affray.core.geometry import Zone
from affray.core.span import Span
from affray.export import package
from affray.export.clips import plan_clip
from affray.export.destination import Destination
from affray.export.exhibit import PLAIN
from affray.footage.index import Overrides
from affray.review.items import Place
from affray.workflows.exporting import case_excerpts, export_clip
from affray.workflows.reporting import export_package, export_report
from tests.cases import Motion, add
from tests.export.playing import first_clip, pdf_pictures, pdf_text, play
from tests.videos import number_of, write_video

NOTE = '=1+1 *bold* #panic("x") <b>$x$</b> @ref \\ "Свидетель" Ελληνικά office -- é'


@pytest.fixture
def source(tmp_path):
    return write_video(tmp_path / "ch01_20260314093000.mp4", 200, size=(96, 72))


@pytest.fixture
def key(review, source):
    """A recording with an incident, a bookmark, an open flag and a clock that is a minute fast."""
    key = add(review, source, Motion(12, 18, 0.9))
    review.settings.describe(title="Yard", reference="R-17", reviewer="@reviewer", notes="")
    review.settings.set_clock(review.board.sources[key].camera.id, 60, None, "a radio clock")
    review.verdicts.add([Place(key, Span(2, 5))], MarkKind.INCIDENT, NOTE)
    review.verdicts.add([Place(key, Span(7, 8))], MarkKind.BOOKMARK, "A car leaves")
    review.mark_watched(key, Span(1, 9))
    return key


@pytest.fixture
def report(review, tmp_path):
    def report():
        export_report(review, Destination(tmp_path / "report.pdf", overwrite=True))
        return pdf_text(tmp_path / "report.pdf")

    return report


@pytest.fixture
def packaged(review, key, tmp_path):
    export_package(review, tmp_path / "package")
    return tmp_path / "package"


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_a_file_that_could_not_be_opened_is_on_the_first_page(review, key, report, tmp_path):
    (tmp_path / "lost.mp4").symlink_to(tmp_path / "unplugged")
    review.add([tmp_path / "lost.mp4"])
    assert "1 more file could not be opened" in (text := report()) and "lost.mp4" in text


def test_a_report_says_what_was_found_and_how(review, key, source, report, tmp_path):
    zone = Zone(((0.9, 0.0), (1.0, 0.0), (1.0, 0.25)), include=False)
    review.settings.set_zones(review.board.sources[key].camera.id, [zone])
    text, model = report(), review.board.scorings["violence"].model
    for fact in [
        *("R-17", "@reviewer", NOTE, "A car leaves", "a radio clock", "Ignored: (90, 0) (100, 0)"),
        "2026-03-14 09:29:02.000 to 2026-03-14 09:29:05.000",
        "0:00:02.000 to 0:00:05.000, frames 20 to 49",
        "ahead by 0:01:00.000",
        "Nobody has yet judged 1 flag",
        "0:00:01.000 to 0:00:09.000",
        "Tested on 100 fights from cameras that it had not seen, the model missed from 10% to 40%",
        "compliance with no standard",
        *(sha256(source), model.sha256, review.case.entries()[-2].hash),
    ]:
        assert fact in text
    shown = [number_of(picture) for picture in pdf_pictures(tmp_path / "report.pdf")][2:5]
    assert len(set(shown)) == 3
    assert all(20 <= number < 50 and f"frame {number}" in text for number in shown)


def test_a_report_names_the_clips_that_were_exported(review, key, report, tmp_path):
    assert report().count("None has been exported") == 2
    clip = plan_clip(case_excerpts(review, [Place(key, Span(1, 6))]), PLAIN)
    export_clip(review, clip, Destination(tmp_path / "for police.mp4"))
    text = report()
    assert sha256(tmp_path / "for police.mp4") in text
    assert text.count("None has been exported") == 1


def test_a_report_owns_up_to_what_is_not_known(review, recorder_files, report):
    names = ["damaged-middle.mp4", "no-timestamps.h264", "no-index.mp4"]
    damaged, bare, _ = (
        review.add([path]).recordings[path] for path in map(recorder_files.joinpath, names)
    )
    review.verdicts.add([Place(damaged, Span(6, 14))], MarkKind.INCIDENT)
    review.settings.set_overrides(bare, Overrides(rate=20))
    text = report()
    for fact in [
        "36 s of footage has not been analysed",
        "Not read at all",
        "4 s Unreadable",
        "Overridden by the reviewer",
        "Nothing has been scanned",
    ]:
        assert fact in text


def test_an_empty_case_has_a_report(report):
    assert "No stretch has been marked as an incident" in report()


def test_a_report_tells_of_an_altered_log(review, key, report):
    with closing(sqlite3.connect(review.case.folder / "case.sqlite")) as sql, sql:
        sql.execute("DROP TRIGGER log_no_delete")
        sql.execute("DELETE FROM log WHERE number = 2")
    assert "audit log has been altered or damaged, at or before entry 2" in report()


def test_a_missing_source_is_said_so_and_stops_a_package(review, key, source, report, tmp_path):
    source.unlink()
    assert "Missing when this was written" in report()
    with pytest.raises(AffrayError, match="missing"):
        export_package(review, tmp_path / "package")


def test_a_source_changed_behind_its_date_stops_every_export(review, key, source, report, tmp_path):
    report()
    clip = plan_clip(case_excerpts(review, [Place(key, Span(2, 5))]), PLAIN)
    status, content = source.stat(), bytearray(source.read_bytes())
    content[100] ^= 1
    source.write_bytes(content)
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    for export in (
        lambda: export_clip(review, clip, Destination(tmp_path / "out" / "a.mp4")),
        lambda: export_report(review, Destination(tmp_path / "out" / "a.pdf")),
        lambda: export_package(review, tmp_path / "out" / "package"),
    ):
        with pytest.raises(AffrayError, match="CHANGED"):
            export()
    assert not (tmp_path / "out").exists()


def test_the_tables_have_the_same_rows_and_no_formula(packaged):
    tables = json.loads((packaged / "tables/report.json").read_bytes())
    for name, rows in tables.items():
        if isinstance(rows, list):
            assert [list(row) for row in table(packaged / f"tables/{name}.csv")] == list(
                map(list, rows)
            )
    [incident] = table(packaged / "tables/incidents.csv")
    assert (incident["note"], incident["author"]) == ("'" + NOTE, "'@reviewer")
    assert tables["incidents"][0]["note"] == NOTE
    for row in tables["clips"] + tables["stills"]:
        assert row["sha256"] == sha256(packaged / row["name"])
    assert tables["clips"][0]["sha256"] in pdf_text(packaged / "report.pdf")
    assert play(first_clip(packaged)).numbers == list(range(20, 50))


def test_the_log_in_a_package_leads_to_the_hash_in_its_report(review, packaged):
    previous = "0" * 64
    for line in (packaged / "audit.jsonl").read_bytes().splitlines():
        assert json.loads(line)["previous"] == previous
        previous = hashlib.sha256(line).hexdigest()
    assert previous in pdf_text(packaged / "report.pdf")
    last = review.case.entries()[-1].fields
    assert (last["action"], last["who"]) == ("export package", "@reviewer")
    assert last["details"]["sha256"] == sha256(packaged / "SHA256SUMS")


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs sha256sum")
def test_sha256sum_accepts_a_package(packaged):
    subprocess.run(["sha256sum", "--strict", "-c", "SHA256SUMS"], cwd=packaged, check=True)


def test_verify_names_what_differs(packaged):
    assert package.verify(packaged).intact
    (packaged / "report.pdf").write_bytes(b"other")
    (first_clip(packaged)).unlink()
    (packaged / "stills/.extra").touch()
    assert package.verify(packaged)[3:6] == (
        ["report.pdf"],
        ["clips/incident-001_ch01_2026-03-14_09-29-02.mp4"],
        ["stills/.extra"],
    )


@pytest.mark.parametrize(("content", "cause"), [("", "no files"), ("nonsense\n", "line 1")])
def test_verify_refuses_a_spoilt_list(content, cause, tmp_path):
    (tmp_path / "SHA256SUMS").write_text(content, encoding="utf-8")
    with pytest.raises(AffrayError, match=cause):
        package.verify(tmp_path)


@pytest.mark.parametrize("share", [0.3, 0.82, 0.95, 0.98])
def test_a_cancelled_package_leaves_nothing(share, review, key, tmp_path):
    def progress(done, step):
        if done >= share:
            raise Cancelled

    with pytest.raises(Cancelled):
        export_package(review, tmp_path / "out" / "package", progress=progress)
    assert not list((tmp_path / "out").iterdir())
    assert "export package" not in [entry.fields["action"] for entry in review.case.entries()]


def test_of_many_sources_the_pdf_keeps_the_cited_and_the_troubled(review, key, minute, tmp_path):
    for number in range(70):
        add(review, minute(f"clip {number}.mp4"))
    review.index(*review.add([minute("z unscanned.mp4")]).recordings.values())
    dossier = export_report(review, Destination(tmp_path / "many.pdf"))
    text = "".join(pdf_text(tmp_path / "many.pdf").split())
    assert len(dossier.sources) == 72
    assert review.case.recording(key).sha256 in text
    assert dossier.sources[1].sha256 not in text
    assert "zunscanned.mp4Someofithasnotbeenanalysed" in text
    assert "12moretimelinesarenotdrawn" in text
