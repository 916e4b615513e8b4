import os
import shutil
import time

import numpy as np
import pytest

from affray.core.errors import Cancelled
from affray.review.session import Review
from affray.scan.pool import LocalPool
from affray.search.traced import is_traced
from affray.workflows import scanning
from affray.workflows.batch import scan_files
from affray.workflows.scanning import Scanning
from tests.scan.scenes import InlinePool
from tests.videos import write_video


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    """So that only the case can remember what was scanned."""
    monkeypatch.setenv("AFFRAY_CACHE_MB", "0")


def until(condition):
    """A progress callback that cancels once a condition holds."""
    deadline = time.monotonic() + 120

    def progress(done, step):
        assert time.monotonic() < deadline
        if condition():
            raise Cancelled

    return progress


def actions(review):
    return [entry.fields["action"] for entry in review.case.entries()]


def test_a_scan_starts_at_the_playhead_resumes_and_is_never_repeated(review, minute, monkeypatch):
    monkeypatch.setattr(scanning, "_PLAN_EVERY", 0.0)
    [(path, key)] = review.add([minute()]).recordings.items()
    work = Scanning(review, LocalPool(1))
    work.focus(key, 59.0)
    with pytest.raises(Cancelled):
        work.run(until(lambda: review.refresh().sources[key].results["violence"].chunks.keys()))
    source = review.board.sources[key]
    assert source.status == "partial"
    cancel = review.case.entries()[-1].fields
    assert (cancel["action"], cancel["details"]["model"]) == ("scan cancelled", "plain")
    assert source.unanalysed[0].start == 0 and source.unanalysed[-1].end < 59

    saved = []
    with Review(review.case.folder) as again:
        save = again.case.scans.save_chunk
        again.case.scans.save_chunk = lambda *chunk: (saved.append(chunk[1]), save(*chunk))
        Scanning(again).run()
        whole = again.refresh().sources[key]
        with monkeypatch.context() as patch:
            patch.setattr(scanning, "Scanner", None)
            Scanning(again).run()
        assert actions(again).count("scan") == actions(again).count("intake") == 1
    assert sorted(saved) == sorted(
        whole.results["violence"].chunks.keys() - source.results["violence"].chunks.keys()
    )
    [direct] = scan_files([path]).recordings
    assert (whole.status, whole.coverage) == ("complete", direct.coverage)
    assert len(direct.curves["violence"]) > 30
    np.testing.assert_array_equal(whole.curves["violence"].values, direct.curves["violence"].values)


def test_every_file_gets_a_finding_and_none_passes_as_clean(plain, recorder_files, tmp_path):
    names = "plain.mp4", "damaged-middle.mp4", "empty.mp4", "absent.mp4"
    batch = scan_files([recorder_files / it for it in names], case=tmp_path / "case", threshold=0.3)
    statuses = "complete", "partial", "unreadable", "unreadable"
    assert {it.path.name: it.status for it in batch.recordings} == dict(
        zip(names, statuses, strict=True)
    )
    with Review(tmp_path / "case") as review:
        assert batch.scoring == review.board.scorings["violence"]
        assert batch.scoring.threshold == 0.3
        scans = [it.fields for it in review.case.entries() if it.fields["action"] == "scan"]
        assert [it["details"]["model_sha256"] for it in scans] == [batch.scoring.model_sha256] * 2


def test_a_waiting_scan_pauses_and_takes_up_a_drive_that_comes_back(
    review, recorder_files, tmp_path, monkeypatch
):
    monkeypatch.setattr(scanning, "_CHECK_EVERY", 0.0)
    path = shutil.copy(recorder_files / "plain.mp4", tmp_path / "drive.mp4")
    [key] = review.add([path]).recordings.values()
    work = Scanning(review)

    def source():
        return review.refresh().sources[key]

    def script():
        work.paused = True
        for _ in range(5):
            yield
        assert work.state.busy and source().status == "waiting"
        path.rename(tmp_path / "away")
        while "missing" not in (source().problem or "") or work.state.busy:
            yield
        work.paused = False
        (tmp_path / "away").rename(path)
        while source().status != "complete" or work.state.busy:
            yield
        os.utime(path, ns=(1, 1))
        while source().recording.identity.modified != 1 or work.state.busy:
            yield
        assert source().status == "complete"

    steps = script()
    next(steps)
    with pytest.raises(Cancelled):
        work.run(until(lambda: next(steps, True)), stay=True)
    named = [action for action in actions(review) if action != "saved"]
    assert named[-4:] == ["file missing", "file present", "intake", "scan"]


def test_a_case_scans_with_its_own_copy_of_a_model_that_is_gone(plain_model_file, minute, tmp_path):
    model = tmp_path / shutil.copy(plain_model_file, tmp_path)
    scan_files([], case=tmp_path / "case", model_path=model)
    model.unlink()
    with Review(tmp_path / "case") as review:
        [key] = review.add([minute()]).recordings.values()
        Scanning(review, InlinePool()).run()
        assert review.refresh().sources[key].status == "complete"
        assert review.board.scorings["violence"].model.name == "plain"


def test_without_its_model_a_case_reads_new_footage_and_calls_none_of_it_scanned(
    plain_model_file, minute, tmp_path
):
    model = tmp_path / shutil.copy(plain_model_file, tmp_path)
    scan_files([], case=tmp_path / "case", model_path=model)
    model.unlink()
    [copy] = (tmp_path / "case/models").iterdir()
    copy.write_bytes(b"damaged")
    with Review(tmp_path / "case") as review:
        [key] = review.add([minute()]).recordings.values()
        Scanning(review, InlinePool()).run()
        assert review.refresh().sources[key].unanalysed == [(0, 60)]
        assert review.board.scorings["violence"].model.name == "plain"
        assert "scan" not in actions(review)


def test_a_scan_keeps_traces_for_searches_only_in_a_lasting_case(tmp_path, plain):
    path = write_video(tmp_path / "short.mp4", 30)
    for folder in (tmp_path / "kept", None):
        with Review(folder) as review:
            review.add([path])
            Scanning(review).run()
            [source] = review.refresh().sources.values()
            assert source.finished and is_traced(review.case, source) == bool(folder)
