"""Whatever 0.1.0 stored opens whole."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from affray.case import audit, models, upgrades
from affray.case.known import recent_cases
from affray.case.records import MarkKind
from affray.case.redactions import Redactions
from affray.case.scans import Result, ScoredChunk, scan_name
from affray.core.coverage import State, Stretch, cover
from affray.core.documents import to_json
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.flags import Scores
from affray.detect.violence import versions
from affray.detect.violence.model import load_model
from affray.export import package
from affray.export.gate import NotCleared
from affray.learn import library
from affray.review.redacting import redactions_of
from affray.review.session import Review
from affray.search.resemblance import find_similar
from affray.train.dataset import read_dataset
from affray.workflows import redacting, teaching
from affray.workflows.batch import scan_files
from affray.workflows.reporting import export_package
from affray.workflows.rescanning import reason_to_rescan, rescan
from affray.workflows.scanning import Scanning
from tests.released.samples import EXPECTED, FOLDER, copy_of
from tests.scan.scenes import InlinePool


@pytest.fixture
def sample(tmp_path, monkeypatch):
    folder = copy_of(tmp_path)
    monkeypatch.setenv("AFFRAY_HOME", str(folder / "home"))
    return folder


def plainly(value):
    """As `expected.json` has it."""
    return json.loads(to_json(value), parse_float=lambda text: round(float(text), 6))


def fields(value, names):
    return plainly({name: getattr(value, name) for name in names})


def open_flags(board):
    items = board.queue("time", kinds=[MarkKind.UNREVIEWED])
    flags = [(board.sources[it.recording].path.name, *it.parts[0].span, it.score) for it in items]
    return sorted(plainly(flags))


def as_in_0_1_0(saved):
    """Each recording of the samples has one box at most, so what it had `seen` is all cleared."""
    return [plainly(box) | {"seen": plainly(*saved.cleared)} for box in saved.boxes]


def without_idle(recording):
    """0.1.0 called a stretch idle on too little evidence, so it has yet to be analysed."""
    coverage = [Stretch(start, end, State(state)) for start, end, state in recording["coverage"]]
    kept = cover(recording["duration"], (it for it in coverage if it.state is not State.IDLE))
    return recording | {"coverage": plainly([stretch[:3] for stretch in kept])}


def dump(path):
    with closing(sqlite3.connect(path)) as sql:
        return [*sql.iterdump(), sql.execute("PRAGMA user_version").fetchone()]


@pytest.mark.parametrize("name", ["case", "taught"])
def test_a_case_opens_whole(sample, name):
    expected = EXPECTED[name]
    with Review(sample / name) as review:
        board, log = review.board, review.case.entries()
    records, scoring, details = (
        board.inputs.records,
        board.scorings["violence"],
        expected["details"],
    )
    names = ["case", "title", "reference", "reviewer", "notes", "thorough"]
    assert fields(board.details, names) == {key: details[key] for key in names}
    assert scoring.threshold == details["threshold"]
    assert fields(scoring.model, details["model"]) == plainly(details["model"])
    cameras = {camera.name: camera for camera in records.cameras.values()}
    assert len(cameras) == len(expected["cameras"])
    for camera in expected["cameras"]:
        zones = [zone._asdict() for zone in cameras[camera["name"]].zones]
        assert fields(cameras[camera["name"]], camera) | {"zones": plainly(zones)} == camera
    recordings = [
        {
            "name": source.path.name,
            "camera": source.camera.name,
            "sha256": source.recording.sha256,
            "duration": source.duration,
            "coverage": [stretch[:3] for stretch in source.coverage],
            "clock_origin": source.clock.origin,
            "corrected_start": source.clock.corrected(0.0).isoformat(),
            "watched": source.watched,
            "redactions": as_in_0_1_0(redactions_of(records, source.id)),
        }
        for source in sorted(board.sources.values(), key=lambda source: source.path.name)
    ]
    assert plainly(recordings) == list(map(without_idle, expected["recordings"]))

    def parts(parts):
        return [
            (board.sources[it.recording].path.name, it.first, it.stop, *it.span) for it in parts
        ]

    marks = {
        key: fields(mark, ["id", "kind", "note", "link", "author"])
        | plainly({"parts": parts(mark.parts), "flagged": parts(mark.flagged)})
        for key, mark in records.marks.items()
    }
    assert marks == {mark["id"]: mark for mark in expected["marks"]}
    assert open_flags(board) == expected["open_flags"]
    assert [path.name for path in board.left_out.skipped] == expected["skipped"]
    assert log[expected["log"]["length"] - 1].hash == expected["log"]["last_hash"]
    assert audit.first_break(log) is None


def test_an_upgrade_leaves_a_backup_and_the_tables_of_a_new_case(sample):
    def layout(path):
        with closing(sqlite3.connect(path)) as sql:
            return set(sql.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL"))

    Review(sample / "case").close()
    Review(sample / "new").close()
    for name in ("case", "scans"):
        backup = sample / "case" / f"{name}.version-1.backup"
        assert dump(backup) == dump(FOLDER / "case" / f"{name}.sqlite")
        assert layout(sample / "case" / f"{name}.sqlite") == layout(
            sample / "new" / f"{name}.sqlite"
        )


def test_an_upgrade_that_fails_changes_nothing(sample, monkeypatch):
    def fail(sql):
        upgrades.CASE_UPGRADES[0](sql)
        sql.execute("SELECT * FROM nowhere")

    monkeypatch.setattr("affray.case.store.CASE_UPGRADES", [fail])
    with pytest.raises(AffrayError, match="could not be upgraded"):
        Review(sample / "case")
    assert dump(sample / "case/case.sqlite") == dump(FOLDER / "case/case.sqlite")


def test_a_case_keeps_its_flags_when_the_shipped_model_has_changed(sample, plain, tmp_path):
    with Review(sample / "case") as review:
        assert review.relink([sample / "footage"]) == 3
        assert teaching.sync_library(review) == []
        Scanning(review, InlinePool()).run()
        assert open_flags(review.refresh()) == EXPECTED["case"]["open_flags"]
        assert review.board.scorings["violence"].model.name == "affray-1"
        assert len(library.clips(review.board.details.case)) == 4
        assert "does not have" in reason_to_rescan(review)
        with pytest.raises(NotCleared) as refusal:
            export_package(review, tmp_path / "package")
        [boxed] = review.case.records.of(Redactions)
        assert boxed not in {it.exhibit.recording for it in refusal.value.uncleared}
        for stretch in refusal.value.uncleared:
            redacting.clear(review, stretch)
        export_package(review, tmp_path / "package")
    assert package.verify(tmp_path / "package").intact


def test_what_each_editor_had_on_show_is_cleared(sample):
    with closing(sqlite3.connect(sample / "case/case.sqlite")) as sql, sql:
        [[body]] = sql.execute("SELECT body FROM records WHERE kind = 'Redactions'")
        record = json.loads(body)
        record["boxes"] = [
            record["boxes"][0] | {"seen": it} for it in ([40, 50], [5, 20], [10, 30])
        ]
        sql.execute("UPDATE records SET body = ? WHERE kind = 'Redactions'", [json.dumps(record)])
    with Review(sample / "case") as review:
        cleared = redactions_of(review.case.records, record["id"]).cleared
    assert cleared == (range(5, 30), range(40, 50))


def test_a_case_takes_its_model_along(sample, monkeypatch, tmp_path):
    Review(sample / "taught").close()
    monkeypatch.setenv("AFFRAY_HOME", str(tmp_path / "colleague"))
    with Review(sample / "taught") as review:
        assert models.detector_at_hand(review.case, "violence").model.name == "tiny"
        assert find_similar(review, review.board.queue()[0])


def test_an_unfinished_scan_is_not_mixed_with_this_versions(sample):
    with Review(sample / "taught") as review:
        review.relink([sample / "taught-footage"])
        Scanning(review, InlinePool()).run()
        sources = {source.camera.name: source for source in review.refresh().sources.values()}
        [fresh] = scan_files(
            [sources["ch04"].path], model_path=versions.versions()[1].path, pool=InlinePool()
        ).recordings
        [stage] = models.detector_at_hand(review.case, "violence").stages
    assert sources["ch04"].results["violence"].stages == (stage.key,)
    assert sources["ch04"].coverage == fresh.coverage
    assert np.array_equal(
        sources["ch04"].curves["violence"].values, fresh.curves["violence"].values
    )


def test_old_flags_stay_until_a_new_scan_reaches_them(sample):
    """As for a recording of 0.1.0 that has an idle stretch, and is therefore scanned afresh."""
    with Review(sample / "case") as review:
        board = review.refresh()
        flag = board.queue("time", kinds=[MarkKind.UNREVIEWED])[-1]
        source = board.sources[flag.recording]
        scan, scoring = scan_name(source.recording, board.details), board.scorings["violence"]

        def reach(number, start, end):
            chunk = ScoredChunk([Stretch(start, end, State.ANALYSED)], Scores.join([]))
            review.case.scans.save_result(scoring, scan, Result(("new",), {number: chunk}))
            return review.refresh()

        assert flag.key in reach(0, 0.0, 0.5).items
        assert review.board.sources[source.id].unanalysed == [(0.5, source.duration)]
        with Review(sample / "case") as again:
            assert flag.key in again.board.items
        assert flag.key not in reach(1, 0.5, source.duration).items


def test_a_new_scan_is_offered_until_it_is_made(sample):
    with Review(sample / "taught") as review:
        review.relink([sample / "taught-footage"])
        assert "earlier version" in reason_to_rescan(review)
        marks = review.case.records.marks
        rescan(review)
        assert not any(source.finished for source in review.refresh().sources.values())
        Scanning(review, InlinePool()).run()
        assert all(source.finished for source in review.refresh().sources.values())
        assert (reason_to_rescan(review), review.case.records.marks) == (None, marks)


def test_the_library_opens_whole_and_a_deleted_clip_stays_deleted(sample):
    expected = EXPECTED["home"]["clips"]
    assert [fields(clip, expected[0]) for clip in library.clips()] == expected
    with Review(sample / "taught") as review:
        review.relink([sample / "taught-footage"])
        assert teaching.sync_library(review) == []
    assert [fields(clip, expected[0]) for clip in library.clips()] == expected
    assert [clip.violent for clip in read_dataset(library.folder())] == [True, False]
    assert [case.title for case in recent_cases()] == ["Taught"]


def test_learned_models_are_listed_and_score_as_they_did(sample):
    expected, listed = EXPECTED["home"], versions.versions()
    names = ["number", "name", "summary", "base", "replaced", "active"]
    own = [fields(it, names) | {"sha256": sha256(it.path)} for it in listed[1:]]
    assert own == expected["models"][1:]
    [clip] = [clip for clip in library.clips() if clip.id == expected["scores"]["clip"]]
    for name, version in [("base", listed[1]), ("learned", listed[2])]:
        model = load_model(version.path)
        scores = model.score(library.samples_of(clip, model.extractor)).values
        assert scores == pytest.approx(expected["scores"][name], abs=1e-4)
    assert teaching.learn().accepted


def test_the_package_verifies():
    found = package.verify(FOLDER / "package")
    assert found.intact
    assert fields(found, ["seal", "listed"]) == EXPECTED["package"]
