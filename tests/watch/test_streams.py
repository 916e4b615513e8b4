"""Streams without a server: packets from a file stand in for a camera's."""

import time
from itertools import pairwise

import pytest
from pypdf import PdfReader

from affray.case.case import Case
from affray.case.records import MarkKind
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.export.destination import Destination
from affray.footage.address import Address
from affray.footage.index import read_index
from affray.footage.live import StreamLost, start_of, write_files
from affray.footage.reader import Reader
from affray.review.items import Place
from affray.review.session import Review
from affray.workflows.reporting import export_report
from affray.workflows.watch import cameras, monitor, retention
from affray.workflows.watch.plan import parse_source
from tests.scan.cameras import camera, covered, turned, view
from tests.videos import number_of, write_video
from tests.watch.watches import NOON, RunningWatch, as_stream, yard

GATE = Address.parse("rtsp://127.0.0.1/never-opened", "Gate")


@pytest.fixture
def plays(monkeypatch):
    """The camera drops after each (file, start) in this list, and stays away after the last."""
    sessions = []

    def record_stream(address, folder, wanted):
        if sessions:
            with as_stream(*sessions.pop(0)) as (packets, video):
                for path in write_files(packets, video, folder):
                    yield path
                    time.sleep(0.2)
        raise StreamLost("It ended the stream.")

    monkeypatch.setattr(cameras, "record_stream", record_stream)
    monkeypatch.setattr(cameras, "FIRST_RETRY", 0.05)
    monkeypatch.setattr(cameras, "RESERVE", 1e6)
    return sessions


def numbers_in(path):
    with Reader(index := read_index(path)) as reader:
        return [number_of(it.luma()) for it in reader.pictures(range(len(index.times)))]


@pytest.mark.parametrize(
    ("options", "repeats"),
    [
        ({}, 0),
        ({"b_frames": 2, "rate": 30}, 0),
        ({"codec": "mjpeg"}, 0),
        ({"codec": "libx265", "b_frames": 2, "params": "open-gop=1"}, 2),
    ],
)
def test_no_frame_is_lost_at_a_join(tmp_path, options, repeats):
    count = 10 * options.get("rate", 10)
    source = write_video(tmp_path / "camera.mov", count, size=(96, 72), **options)
    with as_stream(source) as (packets, video):
        assert len(list(write_files(packets, video, tmp_path))) == 2
    files = sorted(tmp_path.glob("*.mkv"))
    numbers = [numbers_in(path) for path in files]
    assert {number for some in numbers for number in some} == set(range(count))
    assert sum(map(len, numbers)) == count + repeats
    for path, some in zip(files, numbers, strict=True):
        assert read_index(path).clock.start == start_of(path)
        assert start_of(path).timestamp() == pytest.approx(NOON + some[0] * 10 / count, abs=0.002)


@pytest.mark.parametrize("jump", [-3600, 3600])
def test_a_jump_in_the_cameras_timestamps_moves_nothing(tmp_path, jump):
    with as_stream(write_video(tmp_path / "camera.mp4", 100, size=(96, 72))) as (packets, video):
        packets[55:] = [it._replace(time=it.time + jump) for it in packets[55:]]
        list(write_files(packets, video, tmp_path))
    files = sorted(tmp_path.glob("*.mkv"))
    assert [len(numbers_in(path)) for path in files] == [40, 40, 20]
    assert [round(start_of(path).timestamp() - NOON, 2) for path in files] == [0, 4, 8]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("rtsp://admin:hunter2@10.0.0.5:554/Streaming/101", "10.0.0.5:554/Streaming/101"),
        ("rtsp://admin:hunter2@x@cam/live?channel=2&subtype=0", "cam/live channel=2 subtype=0"),
        ("rtsp://cam/user=admin_password=hunter2_channel=3_x.sdp", "cam channel=3"),
        ("rtsp://cam/live?pwd=hunter2", "cam/live"),
        ("Gate=rtsp://cam/hunter2", "Gate"),
        ("rtsp://admin:12/hunter2@cam/live", None),
        ("rtsp://admin:hunter2#@cam/live", None),
        ("rtsp://admin:hunter2/live", None),
        ("rtps://admin:hunter2@cam/live", None),
        ("admin:hunter2@cam/live", None),
        ("file:///hunter2", None),
    ],
)
def test_a_password_is_never_shown(text, name):
    if name:
        assert parse_source(text).name == name and "hunter2" not in repr(parse_source(text))
    else:
        with pytest.raises(AffrayError, match="not a camera's address") as refusal:
            parse_source(text)
        assert "hunter2" not in str(refusal.value)


def test_a_flash_a_drop_and_a_covered_lens_are_one_alert_each(case, plays, checked, tmp_path):
    dark = camera(tmp_path / "b.mp4", 20, lambda t: view(t) if t < 5 else covered(t), gop=10)
    plays += [(yard(tmp_path / "a.mp4", 12, (1, 11)), NOON), (dark, NOON + 42)]
    with RunningWatch(case, GATE) as watch:
        watch.until(checked(8))
        watch.until(lambda: watch.monitor.status.troubles)
    about_footage = [it for it in watch.alerts if it.sighting]
    assert [it.kind for it in about_footage] == ["flash", "blind"]
    assert about_footage[1].sighting.clock.timestamp() == pytest.approx(NOON + 47, abs=1.5)
    states = [it.kind for it in watch.alerts if not it.sighting]
    assert states[-1] == "offline" and all(one != two for one, two in pairwise(states))
    with RunningWatch(case, GATE) as again:
        again.until(lambda: again.monitor.status.troubles)
    assert not again.alerts
    with Review(case) as review:
        export_report(review, Destination(tmp_path / "report.pdf"))
    words = " ".join(
        " ".join(it.extract_text() for it in PdfReader(tmp_path / "report.pdf").pages).split()
    )
    assert "the computer that recorded the stream" in words
    assert "Nothing was recorded 30 s" in words


def test_a_camera_that_is_turned_is_one_alert(case, plays, checked, tmp_path):
    video = camera(tmp_path / "a.mp4", 20, lambda t: view(0) if t < 7.7 else turned(t), gop=10)
    plays.append((video, NOON))
    with RunningWatch(case, GATE) as watch:
        watch.until(checked(5))
    assert [it.kind for it in watch.alerts if it.sighting] == ["turned"]


def test_what_a_kill_left_half_written_is_taken_in(case, plays, store, checked, tmp_path):
    with Review(case) as review:
        inbox = cameras.StreamRecorder(review.case, GATE, case / "footage").folder / ".recording"
    with as_stream(yard(tmp_path / "a.mp4", 8, (4, 8))) as (packets, video):
        list(write_files(packets, video, inbox))
    last = max(inbox.iterdir())
    last.with_suffix(".open").write_bytes(last.read_bytes()[:-100])
    (inbox / "2026-03-14T12-00-09.000+0000.open").touch()
    last.unlink()
    with RunningWatch(case, GATE) as watch:
        watch.until(checked(2))
    assert "flash" in watch.kinds and not list(inbox.iterdir())


def test_only_uneventful_files_of_our_own_are_deleted(
    case, plays, store, checked, tmp_path, monkeypatch
):
    monkeypatch.setattr(retention, "MARGIN", 1.0)
    plays.append((yard(tmp_path / "a.mp4", 28, (4.2, 8)), NOON))
    with RunningWatch(case, GATE) as watch:
        watch.until(checked(7))
    recordings = sorted(store.refresh().recordings.values(), key=lambda it: it.path)
    paths = [it.path for it in recordings]
    assert all(path.exists() for path in paths)
    with Review(case) as review:
        review.verdicts.add([Place(recordings[2].id, Span(1, 2))], MarkKind.BOOKMARK)
        review.settings.set_seizure([recordings[4].id], exhibit_number="AB/1")
    paths[3].touch()
    foreign = paths[0].with_name(paths[0].name.replace(".000", ".500"))
    foreign.write_bytes(paths[0].read_bytes())
    opened = Case(case)
    recorders = [cameras.StreamRecorder(opened, GATE, case / "footage")]

    def left(now, hours=None, gigabytes=None):
        retention.Retention(opened, recorders, hours, gigabytes).enforce(now)
        return [number for number, path in enumerate(paths) if path.exists()]

    assert left(NOON + 3599, hours=1) == left(NOON, gigabytes=1) == list(range(7))
    assert left(NOON + 3602, hours=1) == [1, 2, 3, 4, 5, 6]
    assert left(NOON, gigabytes=1e-9) == [1, 2, 3, 4, 6]
    assert foreign.exists() and len(store.refresh().recordings) == 5
    assert opened.scans.index(recordings[0]) is None and opened.scans.index(recordings[1])
    opened.close()


def test_a_full_disk_stops_recording_until_there_is_room(case, plays, tmp_path, monkeypatch):
    plays.append((yard(tmp_path / "a.mp4", 2), NOON))
    monkeypatch.setattr(cameras, "free_bytes", lambda _: 0.9e6)
    with RunningWatch(case, GATE) as watch:
        watch.until(lambda: watch.monitor.status.troubles)
        assert plays and watch.kinds == ["disk_full"]
        monkeypatch.setattr(cameras, "free_bytes", lambda _: 3e6)
        watch.until(lambda: not plays and "disk_free" in watch.kinds)


def test_falling_behind_is_an_alert(case, plays, tmp_path, monkeypatch):
    monkeypatch.setattr(monitor, "BEHIND", 0.2)
    plays.append((yard(tmp_path / "a.mp4", 2), NOON))
    watch = RunningWatch(case, GATE)
    watch.pool.held = True
    with watch:
        watch.until(lambda: "behind" in watch.kinds)
        assert watch.monitor.status.waiting == 1
        watch.pool.held = False
        watch.until(lambda: "caught_up" in watch.kinds)
