import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from affray.case.records import MarkKind
from affray.core import locks
from affray.core.errors import AffrayError, Cancelled
from affray.core.files import sha256
from affray.core.geometry import Zone
from affray.core.span import Span
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.learn import library
from affray.review.items import Place
from affray.review.session import Review
from affray.train.dataset import read_dataset
from affray.workflows import teaching
from tests.cases import Motion, add, plain_model
from tests.videos import number_of

TELEVISION = Motion(6, 11, 0.95, box=(60, 10, 30, 30))


@pytest.fixture
def flag(review, minute):
    add(review, minute(), Motion(6, 11, 0.9))
    return review.board.queue()[0]


def labels(review):
    """Once the library has caught up: as it lists them, and as training reads them."""
    assert teaching.sync_library(review) == []
    clips = library.clips()
    listed = read_dataset(library.folder()) if clips else []
    assert [(it.path, it.violent) for it in listed] == [(it.file, it.incident) for it in clips]
    assert sorted(library.folder().glob("*/*.mp4")) == sorted(clip.file for clip in clips)
    return [clip.label for clip in clips]


def test_a_clip_holds_exactly_the_frames_and_says_where_they_are_from(review, flag):
    review.settings.describe(title="=Bar", reference="", reviewer="A. Reviewer", notes="")
    review.verdicts.judge([flag], MarkKind.FALSE_ALARM)
    assert labels(review) == ["ordinary"]
    [clip] = library.clips()
    with Reader(index := read_index(clip.file)) as reader:
        shown = [number_of(it.rgb()) for it in reader.pictures(range(len(index.times)))]
    assert shown == list(range(60, 109)) == list(range(*clip.frames))
    assert clip.source_sha256 == sha256(review.board.sources[flag.recording].path)
    assert (clip.box, clip.camera, clip.reviewer) == (flag.box, "yard", "A. Reviewer")
    assert ",'=Bar," in (library.folder() / "labels.csv").read_text(encoding="utf-8")


def test_one_camera_in_two_cases_is_one_source_for_training(review, minute, tmp_path):
    with Review(tmp_path / "next week") as other:
        for day, case in enumerate([review, other], 10):
            add(case, minute(f"ch01_202603{day}120000.mp4"), Motion(6, 11, 0.9))
            case.verdicts.judge(case.board.queue(), MarkKind.FALSE_ALARM)
            teaching.sync_library(case)
    first, second = read_dataset(library.folder())
    assert first.source == second.source


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a user's own folders private")
def test_only_the_owner_can_read_the_library(review, flag):
    review.verdicts.judge([flag], MarkKind.INCIDENT)
    teaching.sync_library(review)
    paths = [library.folder(), *library.folder().rglob("[!.]*")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


def test_the_library_follows_changes_undo_and_trims(review, flag):
    review.verdicts.judge([flag], MarkKind.INCIDENT)
    assert labels(review) == ["violent"]
    review.verdicts.judge([flag], MarkKind.FALSE_ALARM)
    assert labels(review) == ["ordinary"]
    review.verdicts.judge([flag], MarkKind.UNSURE)
    review.verdicts.judge([flag], MarkKind.BOOKMARK)
    assert labels(review) == []
    for _ in range(3):
        review.verdicts.undo()
    assert labels(review) == ["violent"]
    review.verdicts.trim(flag, [Place(flag.recording, Span(7, 9))])
    assert labels(review) == ["violent"]
    assert library.clips()[0].span == (7, 9)


@pytest.mark.parametrize("delete", [teaching.delete, lambda clips: clips[0].file.unlink()])
def test_a_deleted_clip_stays_deleted_until_the_verdict_is_given_again(review, flag, delete):
    review.verdicts.judge([flag], MarkKind.INCIDENT)
    teaching.sync_library(review)
    delete(library.clips())
    assert labels(review) == labels(review) == []
    assert list(library.folder().glob("*/*.vectors")) == []
    assert review.refresh().items[flag.key].kind is MarkKind.INCIDENT
    review.verdicts.judge([flag], MarkKind.INCIDENT)
    assert labels(review) == ["violent"]


def test_relabelling_changes_the_verdict_or_just_the_clip_if_the_case_is_gone(review, flag):
    review.verdicts.judge([flag], MarkKind.INCIDENT)
    teaching.sync_library(review)
    teaching.relabel(library.clips()[0], incident=False)
    assert review.refresh().items[flag.key].kind is MarkKind.FALSE_ALARM
    assert labels(review) == ["ordinary"]
    review.close()
    shutil.rmtree(review.case.folder)
    Review(review.case.folder).close()
    teaching.relabel(library.clips()[0], incident=True)
    assert [clip.violent for clip in read_dataset(library.folder())] == [True]


def test_a_clip_waits_for_missing_footage_and_never_comes_from_changed_footage(review, flag):
    review.verdicts.judge([flag], MarkKind.INCIDENT)
    path = review.board.sources[flag.recording].path
    content = path.read_bytes()
    path.unlink()
    assert "not found" in teaching.sync_library(review)[0]
    path.write_bytes(content + b"more")
    assert "CHANGED" in teaching.sync_library(review)[0]
    assert library.clips() == []
    path.write_bytes(content)
    assert labels(review) == ["violent"]


def test_what_a_zone_ignores_teaches_nothing(review, minute):
    key = add(review, minute(), Motion(6, 11, 0.9), TELEVISION)
    corners = ((0.5, 0.0), (1.0, 0.0), (1.0, 1.0), (0.5, 1.0))
    review.settings.set_zones(review.board.sources[key].camera.id, [Zone(corners, False)])
    review.verdicts.judge(review.refresh().queue(), MarkKind.FALSE_ALARM)
    teaching.sync_library(review)
    samples = library.samples_of(library.clips()[0], plain_model().extractor)
    assert samples.boxes.tolist() == [[10, 40, 40, 40]] * 3


def test_a_verdict_across_damage_keeps_what_can_be_read(review, recorder_files):
    key = add(review, recorder_files / "damaged-middle.mp4")
    review.verdicts.add([Place(key, Span(6, 14))], MarkKind.INCIDENT)
    assert labels(review) == ["violent"]
    assert read_index(library.clips()[0].file).duration == pytest.approx(4, abs=1)


def test_a_later_extractor_describes_the_clip_again_without_its_source(minute, plain):
    clip = teaching.label(path := minute(), Span(10, 15), False, None)
    path.unlink()
    extractor = plain_model().extractor
    first = library.samples_of(clip, extractor)
    later = library.samples_of(clip, replace(extractor, axes=-extractor.axes))
    assert clip.box is not None
    assert later.spans.min() == 10
    assert first.vectors.mean(axis=0) @ later.vectors.mean(axis=0) < 0


def test_a_table_that_excel_holds_stops_nothing_but_training_on_it(review, flag, monkeypatch):
    def replace_as_on_windows(scratch, path):
        if path.name == "labels.csv":
            raise PermissionError(13, "Access is denied")
        return scratch.rename(path)

    review.verdicts.judge([flag], MarkKind.INCIDENT)
    assert labels(review) == ["violent"]
    with monkeypatch.context() as excel:
        excel.setattr(Path, "replace", replace_as_on_windows)
        teaching.relabel(library.clips()[0], incident=False)
        assert teaching.sync_library(review) == []
        with pytest.raises(AffrayError, match="Close any program"):
            library.update_if_library(library.folder())
    library.update_if_library(library.folder() / "labels.csv")
    assert [clip.violent for clip in read_dataset(library.folder())] == [False]


def test_a_wait_for_the_library_ends_or_can_be_cancelled(review, flag, monkeypatch):
    def cancel(done, step):
        raise Cancelled

    review.verdicts.judge([flag], MarkKind.INCIDENT)
    with library.locked(review.board.details.case):
        with pytest.raises(Cancelled):
            teaching.sync_library(review, cancel)
        monkeypatch.setattr(locks, "PATIENCE", 0.0)
        assert "Another Affray is using the library" in teaching.sync_library(review)[0]
    assert labels(review) == ["violent"]
