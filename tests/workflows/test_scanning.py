import os
import shutil
import time

import numpy as np
import pytest

from affray.core.errors import Cancelled
from affray.detect.violence.versions import active_model_path
from affray.review.session import Review
from affray.scan.findings import scan_files
from affray.scan.pool import LocalPool
from affray.workflows import scanning
from affray.workflows.scanning import Scanning, scan_into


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
        work.run(until(lambda: review.refresh().sources[key].result.chunks))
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
        monkeypatch.setattr(scanning, "Scanner", None)
        Scanning(again).run()
        assert actions(again).count("scan") == actions(again).count("intake") == 1
    assert sorted(saved) == sorted(whole.result.chunks - source.result.chunks)
    [direct] = scan_files([path], active_model_path()).recordings
    assert (whole.status, whole.coverage) == ("complete", direct.coverage)
    assert len(direct.curve) > 30
    np.testing.assert_array_equal(whole.curve.values, direct.curve.values)


def test_every_file_gets_a_finding_and_none_passes_as_clean(plain, recorder_files, tmp_path):
    names = "plain.mp4", "damaged-middle.mp4", "empty.mp4", "absent.mp4"
    batch = scan_into(tmp_path / "case", [recorder_files / it for it in names], threshold=0.3)
    statuses = "complete", "partial", "unreadable", "unreadable"
    assert {it.path.name: it.status for it in batch.recordings} == dict(
        zip(names, statuses, strict=True)
    )
    with Review(tmp_path / "case") as review:
        assert batch.threshold == review.board.threshold == 0.3
        scans = [it.fields for it in review.case.entries() if it.fields["action"] == "scan"]
        assert [it["details"]["model_sha256"] for it in scans] == [batch.model.sha256] * 2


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
    assert actions(review)[-4:] == ["file missing", "file present", "intake", "scan"]
