import os
import shutil

import pytest

from affray.case import intake
from affray.case.known import recent_cases
from affray.case.records import MarkKind, Presence
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.review.items import Place
from affray.review.session import Review, open_case, open_paths


@pytest.fixture
def judged(minute):
    """A file that was opened bare, hashed and given a verdict; and its case and recording."""
    path = minute()
    with path.open("ab") as file:  # long enough to have bytes that no fingerprint samples
        file.write((400_008).to_bytes(4) + b"free" + bytes(400_000))
    with open_paths([path]) as review:
        [key] = review.board.sources
        intake.verify(review.case, review.case.recording(key))
        review.verdicts.add([Place(key, Span(1, 2))], MarkKind.INCIDENT)
        return path, review.case.folder, key


def alter(path, offset=-100_000):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)


def test_a_bare_file_starts_a_case_away_from_the_footage(judged, affray_home):
    path, folder, _ = judged
    assert folder.parent == affray_home / "cases"
    assert list(path.parent.iterdir()) == [path]
    assert [(it.folder, it.title, it.recordings) for it in recent_cases()] == [
        (folder, "yard.mp4", 1)
    ]
    shutil.rmtree(folder)
    assert recent_cases() == []


@pytest.mark.parametrize("how", ["same", "folder", "moved", "copied"])
def test_opening_the_footage_again_finds_the_work(judged, tmp_path, how):
    path, folder, key = judged
    elsewhere = tmp_path / "renamed.mp4"
    if how in ("moved", "copied"):
        (shutil.move if how == "moved" else shutil.copy)(path, elsewhere)
    with open_paths([{"same": path, "folder": path.parent}.get(how, elsewhere)]) as review:
        assert (review.case.folder, list(review.board.sources)) == (folder, [key])
        assert review.index(key).path == (elsewhere if how == "moved" else path)
        assert len(review.board.queue()) == 1


def test_other_footage_gets_another_case(judged, minute):
    with open_paths([minute("gate.mp4")]) as review:
        assert review.case.folder != judged[1]


def test_relinking_goes_by_hash_and_not_by_name(judged, tmp_path):
    path, folder, key = judged
    (found := tmp_path / "found").mkdir()
    shutil.copy(path, found / path.name)
    alter(found / path.name)
    original = shutil.move(path, tmp_path / "original")
    with open_case(folder) as review:
        assert "missing" in review.board.sources[key].problem
        assert review.relink([found]) == 0
        shutil.move(original, found / "z.bin")
        assert review.relink([found]) == 1
        assert review.index(key).path == found / "z.bin"


def test_changed_footage_is_loud_and_its_verdicts_do_not_pass_to_it(judged):
    path, _, key = judged
    alter(path, -1)
    with open_paths([path]) as review:
        assert "CHANGED" in review.board.sources[key].problem
        with pytest.raises(AffrayError, match="CHANGED"):
            review.index(key)
        assert "CHANGED" in review.board.sources[review.added.recordings[path]].warnings[0]
        assert [item.recording for item in review.board.queue()] == [key]
        assert "file changed" in [entry.fields["action"] for entry in review.case.entries()]


def test_only_the_hash_tells_a_touched_file_from_an_edited_one(judged):
    path, folder, key = judged
    with open_case(folder) as review:
        for change, presence in ((os.utime, "present"), (alter, "changed"), (alter, "present")):
            change(path)
            intake.verify(review.case, review.case.recording(key), again=True)
            intake.check_all(review.case)
            assert review.case.recording(key).presence is Presence(presence)


def test_a_bad_file_does_not_stop_the_others(minute, tmp_path):
    path = minute()
    (readme := path.with_name("readme.txt")).write_text("Player inside", encoding="utf-8")
    with open_paths([tmp_path / "absent.mp4", path.parent]) as review:
        assert (list(review.added.recordings), review.added.skipped) == ([path], [readme])
        assert "not found" in review.added.refused[tmp_path / "absent.mp4"]


@pytest.mark.skipif(os.name == "nt", reason="links need privileges on Windows")
def test_files_that_are_left_out_stay_listed_until_they_are_added_again(review, minute, tmp_path):
    path = minute()
    (readme := path.with_name("readme.txt")).write_text("Player inside", encoding="utf-8")
    (lost := path.with_name("lost.mp4")).symlink_to(tmp_path / "unplugged")
    review.add([path.parent, tmp_path / "mistyped.mp4"])
    review.add([minute("gate.mp4")])
    with Review(review.case.folder) as again:
        left_out = again.board.left_out
        assert (left_out.skipped, list(dict(left_out.refused))) == ((readme,), [lost])
        lost.unlink()
        again.add([path.parent])
        assert (again.board.left_out.skipped, again.board.left_out.refused) == ((readme,), ())


def test_nothing_to_open_starts_no_case(tmp_path):
    with pytest.raises(AffrayError, match="not found"):
        open_paths([tmp_path / "absent.mp4"])
    with pytest.raises(AffrayError, match="no footage"):
        open_paths([tmp_path])
    with pytest.raises(AffrayError, match="not a case"):
        open_case(tmp_path)
    assert recent_cases() == list(tmp_path.iterdir()) == []


def test_a_recording_with_verdicts_cannot_be_removed(judged):
    _, folder, key = judged
    with Review(folder) as review:
        with pytest.raises(AffrayError, match="has verdicts"):
            review.settings.remove([key])
        review.verdicts.remove(review.board.queue())
        review.settings.remove([key])
        assert not review.refresh().sources
