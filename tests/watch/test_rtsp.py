"""Against a real server, in real time."""

import json
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from affray.case.store import Store
from affray.footage import live
from affray.footage.address import Address
from tests.videos import write_video
from tests.watch.servers import PASSWORD, until
from tests.watch.test_streams import numbers_in

SECRET = PASSWORD[:6]


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "camera.mp4", 1000, size=(96, 72), gop=5)


def test_a_stream_is_copied_whole_until_it_stalls(server, video, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "FILE_SECONDS", 0.4)
    monkeypatch.setattr(live, "STALL_SECONDS", 3.0)
    feeder = server.feed(video)
    address = Address.parse(server.address(password=""), password=PASSWORD)
    with pytest.raises(live.StreamLost, match="stalled"):
        for count, _ in enumerate(live.record_stream(address, tmp_path, lambda: True)):
            if count == 2:
                feeder.send_signal(signal.SIGSTOP)
    numbers = [number for path in sorted(tmp_path.glob("*.mkv")) for number in numbers_in(path)]
    assert len(numbers) > 15 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def test_the_command_outlives_kills_and_keeps_the_password(server, video, tmp_path):
    case, log, printed = tmp_path / "case", tmp_path / "alerts.jsonl", tmp_path / "printed.txt"
    sources = f"Yard={server.address()}", server.address("gate", f"{SECRET}-wrong")
    command = [sys.executable, "-m", "affray", "watch", *sources, "--case", case, "--alerts", log]

    def start():
        with printed.open("a") as out:
            return psutil.Popen([*command, "--workers", "1"], stdout=out, stderr=subprocess.STDOUT)

    def alerts():
        lines = log.read_text().splitlines() if log.exists() else []
        return [it for it in map(json.loads, lines) if it["path"] is None]

    server.feed(video)
    watch = start()
    try:
        until(lambda: alerts() and list(case.glob("footage/*/2*/*/*.mkv")))
        family = [watch, *watch.children(recursive=True)]
        assert not any(SECRET in " ".join(it.cmdline()) for it in family)
        assert not any(SECRET in str(it.environ()) for it in family[1:])
        server.kill()
        until(lambda: len(alerts()) == 2)
        watch.kill()
        watch.wait()
        server.start()
        server.feed(video)
        watch = start()
        until(lambda: len(alerts()) == 3)
        watch.terminate()
        assert watch.wait() == 0
    finally:
        if watch.poll() is None:
            watch.kill()
    refused, *others = alerts()
    assert (
        refused["kind"] == "offline"
        and "refused the user name or the password" in refused["message"]
    )
    assert [(it["kind"], it["camera"]) for it in others] == [
        ("offline", "Yard"),
        ("online", "Yard"),
    ]
    with closing(Store(case)) as store:
        paths = {it.path for it in store.records.recordings.values()}
    assert paths == set(case.glob("footage/**/*.mkv"))
    for path in filter(lambda it: it.is_file(), [log, printed, *case.rglob("*")]):
        assert SECRET.encode() not in path.read_bytes() + bytes(path)
