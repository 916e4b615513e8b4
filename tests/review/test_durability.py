"""Real kills and a real failure to write, in a process of their own."""

import subprocess
import sys

import pytest

from affray.case import audit
from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.learn import library
from affray.review.items import Place
from affray.review.session import Review
from affray.workflows.teaching import sync_library
from tests.cases import add

OPEN = """
import sys
from pathlib import Path
from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.review.items import Place
from affray.review.session import Review

review, first = Review(Path(sys.argv[1])), int(sys.argv[2])
[key] = review.board.sources

def judge(frame):
    place = Place(key, Span(frame / 10, (frame + 1) / 10))
    print(review.verdicts.add([place], MarkKind.INCIDENT, "note " * 200).key, flush=True)
"""
JUDGE_ON = "for frame in range(first, first + 150): judge(frame)\ninput()"
FILL_THE_DISK = """
import resource
size = (review.case.folder / "case.sqlite").stat().st_size
resource.setrlimit(resource.RLIMIT_FSIZE, (size + 30_000, resource.RLIM_INFINITY))
try:
    for frame in range(500): judge(frame)
except AffrayError as error:
    print(len(review.refresh().items), error, file=sys.stderr)
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
judge(599)
"""
STALL_IN_THE_CUT = """
from affray.workflows.teaching import sync_library
sync_library(review, lambda done, step: "clip" in step and done > 0.6 and input("cutting\\n"))
"""


def start(review, script, first=0):
    command = [sys.executable, "-c", OPEN + script, review.case.folder, str(first)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")


def assert_intact(review, acknowledged):
    with Review(review.case.folder) as again:
        entries = again.case.entries()
        logged = {entry.fields["details"].get("mark") for entry in entries} - {None}
        assert set(acknowledged) <= again.board.items.keys() == logged
        assert audit.first_break(entries) is None


def test_windows_killed_while_they_write_lose_no_acknowledged_verdict(review, minute):
    add(review, minute())
    acknowledged = []
    for firsts in ((0, 150), (300, 450)):
        windows = [start(review, JUDGE_ON, first) for first in firsts]
        for window, count in zip(windows, (7, 20), strict=True):
            with window:
                acknowledged += [window.stdout.readline().strip() for _ in range(count)]
                window.kill()
                acknowledged += window.stdout.read().split()
        assert_intact(review, acknowledged)


def test_a_full_disk_refuses_the_verdict_and_keeps_the_rest(review, minute):
    pytest.importorskip("resource")
    add(review, minute())
    output, errors = start(review, FILL_THE_DISK).communicate()
    acknowledged = output.split()
    assert errors.startswith(f"{len(acknowledged) - 1} ")
    assert "Free some disk space" in errors
    assert 2 < len(acknowledged) == len(review.refresh().items)
    assert_intact(review, acknowledged)


def test_a_full_database_acknowledges_nothing(review, minute):
    key = add(review, minute())
    review.case._database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(AffrayError, match="Free some disk space"):
        review.verdicts.add([Place(key, Span(1, 2))], MarkKind.INCIDENT, "note " * 50_000)
    assert (review.refresh().items, review.verdicts.undo_label) == ({}, None)


def test_the_library_catches_up_after_a_kill_in_the_middle_of_a_clip(review, minute):
    review.verdicts.add([Place(add(review, minute()), Span(0, 30))], MarkKind.INCIDENT)
    with start(review, STALL_IN_THE_CUT) as window:
        assert window.stdout.readline() == "cutting\n"
        window.kill()
    assert library.clips() == []
    assert sync_library(review) == []
    [clip] = library.clips()
    assert {file.name.partition(".")[0] for file in clip.file.parent.iterdir()} == {clip.id}
