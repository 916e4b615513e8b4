import shutil

import numpy as np
import pytest

from affray.core.coverage import State
from affray.core.documents import unpack
from affray.core.samples import Samples
from affray.detect.windows import plan_windows
from affray.footage.index import Overrides, read_index
from affray.footage.reader import Reader
from affray.scan.chunks import plan_chunks
from affray.scan.events import Analysed, Finished, Hashed, Indexed, Job
from affray.scan.pool import LocalPool
from affray.scan.scanner import Scanner
from affray.workflows.batch import scan_files
from tests.scan import faults
from tests.scan.scenes import InlinePool, assert_same, scan
from tests.videos import write_video


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Three chunks: 0-10, 10-20 and 20-30 s."""
    return write_video(tmp_path_factory.mktemp("video") / "a.ts", 150, rate=5, gop=10, b_frames=2)


@pytest.fixture
def video(original, tmp_path):
    return tmp_path / shutil.copy(original, tmp_path)


def drain(scanner):
    events = []
    while scanner.busy:
        events += scanner.poll()
    return events


def chunk_numbers(events):
    return [event.number for event in events if isinstance(event, Analysed)]


def test_chunks_give_what_one_pass_gives(video, stage):
    with Scanner([stage], thorough=True, pool=InlinePool()) as scanner:
        scanner.add("a", Job(video))
        events = drain(scanner)
        assert scanner.share == 1
    assert [type(event) for event in events] == [Hashed, Indexed, *[Analysed] * 3, Finished]
    index = read_index(video)
    with Reader(index) as reader:
        whole = stage.read(reader, plan_windows(index))
    pieces = Samples.join(
        unpack(event.analyses[stage.key].output, Samples, video) for event in events[2:5]
    )
    assert len(whole) > 0
    assert np.array_equal(pieces.vectors, whole.vectors)


def test_the_playhead_comes_first_and_done_chunks_are_left_out(video, stage):
    with Scanner([stage], pool=InlinePool()) as scanner:
        scanner.add("resumed", Job(video, stages={stage.key: {0, 2}}))
        scanner.add("watched", Job(video))
        scanner.focus("watched", 15)
        events = drain(scanner)
    order = [(event.key, event.number) for event in events if isinstance(event, Analysed)]
    assert order == [("watched", 1), ("watched", 2), ("watched", 0), ("resumed", 1)]


def test_pause_and_remove(video, stage):
    with Scanner([stage], pool=(pool := InlinePool())) as scanner:
        scanner.add("a", Job(video))
        scanner.paused = True
        assert (scanner.poll(), pool.ran, scanner.busy) == ([], [], True)
        scanner.paused = False
        assert [type(event) for event in scanner.poll()] == [Hashed]
        scanner.remove("a")
        assert (scanner.poll(), scanner.busy) == ([], False)


def test_looking_ahead_indexes_the_whole_queue_early(video, stage):
    with Scanner([stage], look_ahead=True, pool=InlinePool()) as scanner:
        for key in range(5):
            scanner.add(key, Job(video))
        events = drain(scanner)
    kinds = [type(event) for event in events]
    assert (kinds.count(Indexed), kinds.count(Analysed), kinds.count(Finished)) == (5, 15, 5)
    assert Indexed not in kinds[kinds.index(Finished) :]


def test_footage_that_was_scanned_is_not_decoded_again(video, tmp_path):
    [first] = scan(video)
    [again] = scan(video, pool=(pool := InlinePool()))
    assert pool.ran == ["hash_file"]
    assert_same(first, again)
    scan(video.rename(tmp_path / "moved.ts"), pool=(pool := InlinePool()))
    assert "analyse" not in pool.ran
    scan(tmp_path / "moved.ts", pool=(pool := InlinePool()), overrides=Overrides(rotation=180))
    assert "analyse" in pool.ran


def test_workers_and_a_crash_make_no_difference(video, monkeypatch):
    monkeypatch.setenv("AFFRAY_CACHE_MB", "0")
    [alone] = scan(video)
    monkeypatch.setattr("affray.scan.tasks.analyse", faults.crash_once)
    [shared] = scan(video, pool=LocalPool(2))
    assert video.with_name("a.ts.crashed").exists()
    assert_same(alone, shared)


def test_a_file_that_crashes_the_decoder_does_not_stop_the_batch(video, monkeypatch):
    monkeypatch.setattr("affray.scan.tasks.index_file", faults.index_or_crash)
    monkeypatch.setattr("affray.scan.tasks.analyse", faults.crash_in_the_middle)
    paths = [video.with_name(name) for name in ("poison.ts", "torn.ts")]
    for path in paths:
        path.write_bytes(video.read_bytes() + path.name.encode())
    poison, torn, good = scan(*paths, video, pool=LocalPool(1))
    assert [each.status for each in (poison, torn, good)] == ["unreadable", "partial", "complete"]
    assert "crashed on torn.ts from 0:00:10.000 to 0:00:20.000" in torn.problem
    assert [stretch.state for stretch in torn.coverage] == ["analysed", "not_analysed", "analysed"]


@pytest.mark.parametrize(
    ("mishap", "message"),
    [(lambda path: path.unlink(), "unplugged"), (lambda path: path.write_bytes(b"new"), "changed")],
)
def test_a_file_that_goes_or_changes_keeps_what_was_done(video, mishap, message):
    def progress(done, _):
        if 0.3 < done < 0.4:
            mishap(video)

    [result] = scan_files([video], pool=InlinePool(), progress=progress).recordings
    assert result.status == "partial"
    assert message in result.problem
    assert [stretch.state for stretch in result.coverage] == ["analysed", "not_analysed"]
    assert len(result.curves["violence"]) > 0


def test_footage_too_brief_to_judge_is_never_called_analysed(tmp_path):
    times = [*np.arange(30) / 10, 20, 20.1, 20.2, *(40 + np.arange(30) / 10)]
    [result] = scan(write_video(tmp_path / "a.mkv", times=times))
    assert result.coverage[2] == (20, 20.3, State.TOO_POOR, "too_brief")
    assert State.NOT_ANALYSED not in [stretch.state for stretch in result.coverage]
    [single] = scan(write_video(tmp_path / "b.mp4", 1))
    assert (single.status, single.peak_score) == ("complete", None)


def test_chunks_tile_a_recording_and_share_out_its_windows(recorder_files):
    for name in ("recording-gap.ts", "long-gop.mp4", "two-per-second.mp4", "damaged-middle.mp4"):
        index = read_index(recorder_files / name)
        chunks = plan_chunks(index)
        starts, ends = zip(*(chunk.span for chunk in chunks), strict=True)
        assert (*starts, index.duration) == (0, *ends)
        assert np.array_equal(np.vstack([chunk.windows for chunk in chunks]), plan_windows(index))
