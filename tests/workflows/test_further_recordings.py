"""A file's further recordings, from the scan to the evidence."""

import json
import shutil

import pytest

from affray.case.records import MarkKind
from affray.core.span import Span
from affray.footage.index import Overrides
from affray.footage.reader import Reader
from affray.review.items import Place
from affray.workflows.reporting import export_package
from affray.workflows.scanning import Scanning
from tests.export.playing import first_clip, play
from tests.footage.recorders import camera, together, write
from tests.footage.test_further import joined, two_cameras
from tests.scan.scenes import InlinePool, scan
from tests.videos import number_of


@pytest.fixture
def both(tmp_path):
    (tmp_path / "drive").mkdir()
    return together(two_cameras(tmp_path, "mp4"), tmp_path / "drive/ch01_20260314093000.mkv")


def scanned(review, *paths):
    review.add(paths)
    Scanning(review, InlinePool()).run()
    sources = review.refresh().sources.values()
    return sorted(sources, key=lambda it: (it.path, it.recording.track.number))


def test_a_scan_lists_each_after_its_files_first(both, tmp_path, plain):
    later = together(two_cameras(tmp_path, "mp4", 30), both.with_name("ch01_20260314093004.mkv"))
    assert [(it.path, it.number, it.camera, it.status) for it in scan(both.parent)] == [
        (path, number, name, "complete")
        for path in (both, later)
        for number, name in [(1, "ch01"), (2, "ch01 #2")]
    ]


def test_a_joined_file_that_cannot_be_read_is_reported(tmp_path, recorder_files, plain):
    path = joined(
        tmp_path / "a.mp4", [write(tmp_path / "b.mp4", 20), recorder_files / "no-index.mp4"]
    )
    first, second = scan(path)
    assert (first.facts.duration, second.status) == (2, "unreadable")
    assert "no usable index" in second.problem


def test_multiplexed_files_never_share_a_camera(tmp_path, plain):
    for first in (0, 1):
        write(
            tmp_path / f"ch01_2026031409{first}000.mp4",
            40,
            draw=lambda number, size, first=first: camera((first + number) % 2)(number, size),
        )
    assert len({result.camera for result in scan(tmp_path)}) == 4


def test_a_case_keeps_them_once_and_relinks_them_together(review, both, tmp_path):
    first, second = scanned(review, both)
    review.settings.set_overrides(second.id, Overrides(rate=5))
    moved = shutil.move(both.parent, tmp_path / "moved")
    assert [(it.id, it.status, it.duration) for it in scanned(review, moved)] == [
        (first.id, "complete", 4),
        (second.id, "complete", 8),
    ]
    with Reader(review.index(second.id)) as reader:
        assert number_of(reader.picture(7).rgb()) == 1007


def test_a_package_has_the_pictures_of_the_recording_that_was_marked(review, both, tmp_path):
    _, second = scanned(review, both)
    review.verdicts.add([Place(second.id, Span(1, 2))], MarkKind.INCIDENT)
    export_package(review, tmp_path / "package")
    assert play(first_clip(tmp_path / "package")).numbers == [*range(1010, 1020)]
    tables = json.loads((tmp_path / "package/tables/report.json").read_text(encoding="utf-8"))
    assert "recording 2 of its file" in tables["sources"][1]["warnings"]
