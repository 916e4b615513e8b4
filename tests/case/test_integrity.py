"""Edits made to case.sqlite outside Affray are found, in today's cases and in those of 0.1.0."""

import json
import random
import sqlite3
from contextlib import closing, suppress
from datetime import datetime

import pytest

from affray.case import intake
from affray.case.integrity import alterations
from affray.case.records import MarkKind
from affray.case.store import FILE, Store
from affray.case.version_1_log import altered_records
from affray.core.errors import AffrayError
from affray.core.geometry import Zone
from affray.core.span import Span
from affray.footage.index import Overrides
from affray.review.items import Place
from affray.review.session import Review
from tests.cases import tamper
from tests.released.samples import copy_of
from tests.videos import write_video


def edit(kind, field, value, where="1"):
    return (
        f"UPDATE records SET body = json_set(body, '$.{field}', json('{json.dumps(value)}'))"
        f" WHERE kind = '{kind}' AND body IS NOT NULL AND {where}"
    )


def found_in(folder):
    with closing(Store(folder)) as store:
        return alterations(store)


@pytest.fixture(params=["as 0.1.0 left it", "upgraded"])
def case(request, tmp_path):
    folder = copy_of(tmp_path) / "case"
    if request.param == "upgraded":
        assert found_in(folder) == []
    return folder


BOOKMARK = "id = '9b862f6825d34632'"
ITS_PLACE = "0:00:05.000 of ch01_20260314213022.mp4"


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        (edit("Mark", "kind", "false_alarm"), "which the log has as “incident”: changed"),
        (edit("Mark", "note", "", BOOKMARK), ITS_PLACE),
        (edit("Mark", "author", "Someone else", BOOKMARK), ITS_PLACE),
        (edit("Mark", "link", None), "“incident”: changed"),
        (edit("Mark", "parts[0][1]", 76, BOOKMARK), ITS_PLACE),
        (edit("Mark", "parts[0][3][0]", 4.0, BOOKMARK), ITS_PLACE),
        (f"DELETE FROM records WHERE {BOOKMARK}", "“bookmark”: removed"),
        (f"UPDATE records SET body = NULL WHERE {BOOKMARK}", "“bookmark”: removed"),
        (f"UPDATE records SET revision = 0 WHERE {BOOKMARK}", "“bookmark”: removed"),
        (
            "INSERT INTO records SELECT kind, 'x', 99, json_set(body, '$.id', 'x') FROM records"
            f" WHERE {BOOKMARK}",
            f"{ITS_PLACE}: added",
        ),
        (edit("Camera", "clock_error", 0, "body LIKE '%Paris%'"), "of camera ch02: changed"),
        (edit("Camera", "zones", []), "of camera Entrée: changed"),
        (edit("Recording", "sha256", "0" * 64), "hash, clock or other facts of ch02_"),
        (edit("Recording", "burnt_in", None), "hash, clock or other facts of ch02_"),
        (edit("Recording", "camera", "3a83d24003664a8d"), "ch0"),
        (edit("Redactions", "boxes", []), "redaction of ch02_20260314213130.mp4: changed"),
        (edit("Redactions", "boxes[0].keys[0][1]", 0), "redaction of ch02_"),
        ("DELETE FROM records WHERE kind = 'Redactions'", "213130.mp4: removed"),
        (edit("Watched", "parts[0][2]", 300), "What was watched of ch01_"),
        (edit("Details", "reviewer", "Someone else"), "The case's details: changed"),
        ("DELETE FROM records WHERE kind = 'LeftOut'", "files left out: removed"),
        ("DELETE FROM log WHERE number > 27", "outside Affray"),
        ("DELETE FROM log WHERE number = 11", "at or before entry 11"),
        *(
            (f"UPDATE log SET text = {text} WHERE number = 19", "at or before entry 19")
            for text in ["'{'", "'[]'", "'{}'", "x'ff00'", "CAST(x'ff' AS TEXT)", "7"]
        ),
    ],
)
def test_an_alteration_is_named(case, statement, words):
    tamper(case, statement)
    assert words in " ".join(found_in(case))


@pytest.mark.parametrize("name", ["case", "taught"])
def test_an_untouched_case_of_0_1_0_is_clean(name, tmp_path):
    with Review(copy_of(tmp_path) / name) as review:
        assert alterations(review.case) == []


def test_saving_over_an_alteration_does_not_hide_it(case):
    tamper(case, edit("Mark", "kind", "unsure", BOOKMARK))
    with Review(case) as review:
        review.verdicts.set_note([review.board.items["9b862f6825d34632"]], "Seen")
    [said] = found_in(case)
    assert ITS_PLACE in said


@pytest.mark.parametrize("field", ["cleared", "muted"])
def test_frames_that_were_cleared_or_muted_outside_affray_are_named(case, field):
    assert found_in(case) == []
    tamper(case, edit("Redactions", field, [[0, 500]]))
    assert found_in(case) == ["The redaction of ch02_20260314213130.mp4: changed outside Affray."]


@pytest.mark.parametrize("kind", ["Camera", "Recording", "Details"])
def test_a_case_that_lacks_a_record_which_others_need_gets_a_plain_message(case, kind):
    tamper(case, f"DELETE FROM records WHERE kind = '{kind}'")
    with pytest.raises(AffrayError, match="altered outside Affray: it lacks"):
        Review(case)


@pytest.mark.parametrize("seed", range(3))
def test_no_honest_work_is_taken_for_an_alteration(seed, review, tmp_path):
    """The actions that 0.1.0 also had are logged as it logged them, so its replay is tried too."""
    names = ["ch01_20260314093000.mp4", "ch01_20260314093100.mp4", "ch02_20260314093000.mp4"]
    files = [write_video(tmp_path / name, 30 + place) for place, name in enumerate(names)]
    choose, verdicts, settings = random.Random(seed).choice, review.verdicts, review.settings
    zone = Zone(((0.0, 0.0), (1.0, 0.0), (1.0, 0.5)), include=False)

    def stretch():
        return [Place(key, Span(choose([0, 0.5, 1]), choose([1.5, 2])))]

    def items():
        return list(review.board.items.values())[: choose([1, 2])]

    steps = [
        lambda: verdicts.add(stretch(), choose(list(MarkKind)), choose(["", "A note"])),
        lambda: verdicts.judge(items(), choose(list(MarkKind))),
        lambda: [verdicts.trim(item, stretch()) for item in items()],
        lambda: verdicts.link(items()),
        lambda: verdicts.remove(items()),
        verdicts.undo,
        verdicts.redo,
        lambda: review.mark_watched(*stretch()[0]),
        lambda: intake.verify(review.case, review.case.recording(key)),
        lambda: settings.describe(title="T", reference="R", reviewer=choose("AB"), notes=""),
        lambda: settings.rename_camera(camera, choose(["Gate", "Yard", "ch01"])),
        lambda: settings.move([key], choose(["Gate", "Yard", "ch01"])),
        lambda: settings.set_clock(camera, choose([0, 61.5]), choose([None, "Europe/Paris"])),
        lambda: settings.set_zones(camera, choose([[], [zone]])),
        lambda: settings.set_burnt_in(key, 1.0, choose([None, datetime(2026, 3, 14)])),
        lambda: settings.set_overrides(key, Overrides(rate=choose([5, 12]))),
        lambda: settings.remove([key]),
    ]
    for _ in range(80):
        key = choose(list(review.add(files).recordings.values()))
        camera = review.board.sources[key].camera.id
        with suppress(AffrayError):
            choose(steps)()
    assert alterations(review.case) == []
    with closing(sqlite3.connect(review.case.folder / FILE)) as sql:
        kinds = {kind for kind, _, _ in altered_records(sql)}
    assert kinds == {"Details", "Scoring"}  # version 2 moved the threshold between these
