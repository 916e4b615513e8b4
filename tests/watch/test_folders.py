import json
import shutil
from dataclasses import replace

import cv2
import pytest

from affray.case.alerts import Alert
from affray.case.integrity import alterations
from affray.core.errors import AffrayError
from affray.review.session import Review
from affray.workflows import scanning
from affray.workflows.watch import delivery, recent
from affray.workflows.watch.folders import FolderPoller
from affray.workflows.watch.outlets import AlertsFile, Webhook
from tests.watch.servers import Receiver
from tests.watch.watches import RunningWatch, yard


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_a_file_is_taken_once_and_only_when_it_has_stopped_growing(folder):
    poller = FolderPoller(folder, {}, 5.0, [folder / "case"])
    (folder / "case").mkdir()
    for name in ("a.ts", "b.ts.part", ".c.ts", "notes.txt", "case/d.ts"):
        (folder / name).write_text("some")
    poller.look(0)
    (folder / "a.ts").write_text("some more")
    for now in (4, 8):
        poller.look(now)
    assert poller.settled.empty()
    for now in (9, 20, 30):
        poller.look(now)
    assert [file.path.name for file in poller.settled.get()] == ["a.ts"]
    assert poller.settled.empty()


def test_a_flash_across_three_files_is_one_alert_even_after_a_restart(
    case, folder, store, checked, tmp_path, monkeypatch
):
    monkeypatch.setattr(recent, "NEIGHBOURS", 1)
    log = tmp_path / "alerts.jsonl"

    def arrive(start):
        return yard(folder / f"ch01_202603140930{start:02}.mp4", 4, (1, 14), start)

    first = arrive(0)
    with RunningWatch(case, folder, alerts_file=log) as watch:
        watch.until(lambda: lines(log))
        for count, start in enumerate((4, 8), 2):
            arrive(start)
            watch.until(checked(count))
    with RunningWatch(case, folder, alerts_file=log) as again:
        arrive(12)
        again.until(checked(4))
        first.rename(folder / "ch01_20260314093000.MP4")
        again.until(lambda: "relinked" in [it.fields["action"] for it in store.entries()])
    [line] = lines(log)
    assert (line["kind"], line["camera"], line["path"]) == ("flash", "ch01", str(first))
    assert 1 <= line["start"] < line["end"] == 4 and line["score"] > 0.8
    assert line["clock"].startswith("2026-03-14T09:30:0")
    assert cv2.imread(line["picture"]).mean() > 190
    assert (watch.kinds, again.kinds) == (["flash"], [])
    assert again.pool.ran.count("analyse") == 1 and not alterations(store)
    with Review(case) as review:
        assert [len(item.parts) for item in review.board.queue()] == [4]
        assert len(review.board.sources) == 4


def test_the_newest_goes_first_and_old_recordings_leave_memory(
    case, folder, store, checked, monkeypatch
):
    monkeypatch.setattr(recent, "NEIGHBOURS", 1)
    paths = [yard(folder / f"ch01_2026031409{n:02}00.mp4", 1, start=n) for n in range(5)]
    with RunningWatch(case, folder) as watch:
        watch.until(checked(5))
        watch.until(lambda: len(watch.monitor._case.records.recordings) == 2)
    scans = [it.fields["details"] for it in store.entries() if it.fields["action"] == "scan"]
    assert [store.records.recordings[it["recording"]].path for it in scans] == paths[::-1]


def test_a_file_that_pauses_and_grows_repeats_no_alert(case, folder, checked, tmp_path):
    whole = yard(tmp_path / "whole.ts", 16, (1, 5)).read_bytes()
    (folder / "gate.ts").write_bytes(whole[: len(whole) // 188 * 3 // 4 * 188])
    with RunningWatch(case, folder) as watch:
        watch.until(checked(1))
        (folder / "gate.ts").write_bytes(whole)
        watch.until(checked(2))
        assert watch.kinds.count("flash") == 1
        shutil.copy(yard(tmp_path / "other.ts", 8, (1, 7), start=0.2), folder / "gate.ts")
        watch.until(checked(3))
    assert watch.kinds.count("flash") == 2


def test_an_unreadable_file_and_a_lost_folder_are_alerts(case, folder, store, tmp_path):
    whole = yard(tmp_path / "whole.mp4", 2).read_bytes()
    (folder / "gate.mp4").write_bytes(whole[:500])
    with RunningWatch(case, folder) as watch:
        watch.until(lambda: watch.alerts)
        folder.rename(tmp_path / "away")
        watch.until(lambda: "offline" in watch.kinds)
        (tmp_path / "away" / "gate.mp4").write_bytes(whole)
        (tmp_path / "away").rename(folder)
        watch.until(lambda: any(it.facts for it in store.refresh().recordings.values()))
    assert watch.kinds == ["unreadable", "offline", "online"]
    assert [it.replaces for it in store.refresh().recordings.values()] == [None]


def test_a_file_whose_share_drops_before_its_scan_has_its_alert_later(
    case, folder, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(scanning, "_CHECK_EVERY", 0.1)
    yard(folder / "gate.mp4", 4, (0, 4))
    watch = RunningWatch(case, folder)
    watch.pool.held = True
    with watch:
        watch.until(lambda: store.refresh().recordings)
        folder.rename(tmp_path / "away")
        watch.until(lambda: "unreadable" in watch.kinds)
        (tmp_path / "away").rename(folder)
        watch.pool.held = False
        watch.until(lambda: "flash" in watch.kinds)


def test_a_webhook_gets_each_alert_in_the_end(case, folder, store, monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_RETRY", 0.05)
    yard(folder / "gate.mp4", 4, (0, 4))
    with Receiver(*[503] * 100) as hook:
        with RunningWatch(case, folder, webhook=Webhook(hook.url)) as watch:
            watch.until(lambda: len(hook.posts) > 1 and watch.monitor.status.troubles)
        hook.statuses = [302]
        with RunningWatch(case, folder, webhook=Webhook(hook.url)) as again:
            again.until(lambda: hook.posts[-1][0] == 200)
    [alert] = store.refresh().of(Alert).values()
    assert [status for status, *_ in hook.posts[-3:]] == [503, 302, 200] and not alert.owed
    assert {(path, key, body["id"]) for _, path, key, body in hook.posts} == {
        ("/hook?token=t0ken", alert.id, alert.id)
    }
    assert b"t0ken" not in (case / "case.sqlite").read_bytes()


@pytest.mark.parametrize("written", [0, 10, -1, None])
def test_a_kill_while_a_line_is_written_leaves_it_once(tmp_path, written):
    path, document = tmp_path / "alerts", {"id": "abc", "kind": "violence"}
    path.write_text('{"id": "old"}\n' + (json.dumps(document) + "\n")[:written])
    AlertsFile(path).send(document)
    assert lines(path) == [{"id": "old"}, document]


def test_a_second_watch_and_a_missing_model_are_refused(case, folder, store):
    with RunningWatch(case, folder) as watch:
        watch.until(lambda: store.entries()[-1].fields["action"] == "watch started")
        with pytest.raises(AffrayError, match="Another watch"), RunningWatch(case, folder):
            pass
    with store.change() as change:
        scoring = change.before.scorings["flash"]
        change.update(scoring, model=replace(scoring.model, sha256="0" * 64))
    with pytest.raises(AffrayError, match="not on this computer"), RunningWatch(case, folder):
        pass
