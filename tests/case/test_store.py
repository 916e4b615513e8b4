import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from affray.case import audit
from affray.case.records import Camera
from affray.case.store import FILE, Store
from affray.core.errors import AffrayError

AWKWARD = "'); DROP TABLE log; -- <b>=1+1</b> 店 \udcff\n\0"


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path)) as opened:
        yield opened


def put_camera(store, key, name="Yard"):
    with store.change() as change:
        change.put(Camera(key, name))
        change.log("camera", name=name)


def test_text_comes_back_as_typed(store):
    put_camera(store, "a", AWKWARD)
    with closing(Store(store.folder)) as again:
        assert again.records.cameras["a"].name == AWKWARD
        assert again.entries()[-1].fields["details"] == {"name": AWKWARD}


def test_a_change_that_fails_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.change() as change:
        change.put(Camera("a", "Yard"))
        change.log("camera")
        raise ZeroDivisionError
    assert not store.refresh().cameras
    assert [entry.fields["action"] for entry in store.entries()] == ["case started"]


def test_a_second_window_sees_edits_and_deletions_and_keeps_the_other_fields(store):
    put_camera(store, "a")
    put_camera(store, "b")
    with closing(Store(store.folder)) as other:
        stale = other.records.cameras["a"]
        with store.change() as change:
            change.update(stale, name="Gate")
            change.delete(store.records.cameras["b"])
        with other.change() as change:
            change.update(stale, clock_error=5.0)
    assert store.refresh().cameras == {"a": Camera("a", "Gate", clock_error=5.0)}


def test_writers_at_once_lose_nothing_and_keep_one_chain(store):
    def write(writer):
        with closing(Store(store.folder)) as own:
            for number in range(15):
                put_camera(own if number % 2 else store, f"{writer}-{number}")

    threads = [threading.Thread(target=write, args=[writer]) for writer in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(store.refresh().cameras) == 45
    assert [entry.fields["number"] for entry in store.entries()] == list(range(1, 47))
    assert audit.first_break(store.entries()) is None


def test_the_log_refuses_edits(store):
    with closing(sqlite3.connect(store.folder / FILE)) as sql:
        for statement in ("DELETE FROM log", "UPDATE log SET text = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="only be added to"):
                sql.execute(statement)


def test_the_chain_shows_a_changed_removed_or_moved_entry(store):
    for key in "abc":
        put_camera(store, key, key)
    first, second, third, fourth = store.entries()
    forged = audit.Entry(second.text.replace('"a"', '"z"'), second.hash)
    assert audit.first_break([first, forged, third, fourth]) == 2
    assert audit.first_break([first, second, fourth]) == 3
    assert audit.first_break([first, third, second, fourth]) == 2
    assert audit.first_break([second, third, fourth]) == 1


def test_a_newer_case_is_refused(store):
    with closing(sqlite3.connect(store.folder / FILE)) as sql:
        sql.execute("PRAGMA user_version = 99")
    with pytest.raises(AffrayError, match="newer Affray"):
        Store(store.folder)


def test_a_record_of_an_unknown_kind_gets_a_plain_message(store):
    with closing(sqlite3.connect(store.folder / FILE)) as sql, sql:
        sql.execute("INSERT INTO records VALUES ('Hologram', 'a', 99, '{}')")
    with pytest.raises(AffrayError, match=r"kind of record \(Hologram\)"):
        Store(store.folder)


def test_a_damaged_case_is_named_and_left_alone(tmp_path):
    (tmp_path / FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(AffrayError, match=r"case\.sqlite could not be"):
        Store(tmp_path)
    assert (tmp_path / FILE).read_bytes() == b"not a database" * 100


def test_an_empty_file_is_an_error_and_stays_as_it_is(tmp_path):
    (tmp_path / FILE).touch()
    with pytest.raises(AffrayError, match=r"case\.sqlite is empty"):
        Store(tmp_path)
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [(FILE, 0)]


def test_a_case_that_has_lost_its_records_is_not_started_again(store):
    with closing(sqlite3.connect(store.folder / FILE)) as sql, sql:
        sql.execute("DELETE FROM records")
    with pytest.raises(AffrayError, match="lacks its details"):
        Store(store.folder)


START_WHEN_TOLD = """
import sys
from pathlib import Path
from affray.case.store import Store
while folder := input("ready\\n"):
    print(Store(Path(folder)).records.details.case)
"""


def test_processes_that_start_one_case_at_once_share_it(tmp_path):
    command, pipe = [sys.executable, "-u", "-c", START_WHEN_TOLD], subprocess.PIPE
    runs = [subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) for _ in range(2)]
    with runs[0], runs[1]:
        for folder in (tmp_path / str(number) for number in range(10)):
            assert [run.stdout.readline() for run in runs] == ["ready\n"] * 2
            for run in runs:
                print(folder, file=run.stdin, flush=True)
            cases = {run.stdout.readline().strip() for run in runs}
            with closing(Store(folder)) as store:
                assert (cases, len(store.entries())) == ({store.records.details.case}, 1)
        for run in runs:
            run.communicate("\n")


def test_a_save_asks_macos_to_empty_the_drives_cache(store):
    assert store._database.rows("PRAGMA fullfsync") == [(1,)]
