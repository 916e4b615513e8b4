import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from affray.case.records import MarkKind
from affray.core.files import sha256
from affray.core.span import Span
from affray.review.items import Place
from affray.review.session import Review, open_paths
from tests.cases import tamper
from tests.export.playing import play
from tests.footage.test_further import joined, two_cameras
from tests.scan.scenes import InlinePool
from tests.videos import write_video


def test_a_clip_states_its_range_and_its_hash(affray, tmp_path):
    status, said = affray("clip yard.mp4 --from 0:00:02.500 --to 3 --original -o new/a.mp4")
    assert status == 0
    assert said.startswith("0:00:02.000 to 0:00:03.000 of yard.mp4")
    assert sha256(tmp_path / "new/a.mp4") in said


def test_a_clip_runs_into_a_second_file(affray, tmp_path):
    write_video(tmp_path / "next.mp4", 20)
    assert affray("clip yard.mp4 --from 5.5 --into next.mp4 --to 0.5 -o a.mp4")[0] == 0
    assert play(tmp_path / "a.mp4").numbers == [*range(55, 60), *range(5)]


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("clip yard.mp4 --from 3 --to 2 -o a.mp4", 2, "later than"),
        ("clip yard.mp4 --from soon --to 2 -o a.mp4", 2, "not a time"),
        ("clip yard.mp4 --from 1 --to 2 --original --caption -o a.mp4", 2, "--caption"),
        ("clip yard.mp4 --from 1 --to 2 -o a.avi", 1, "must end in .mp4"),
        ("clip yard.mp4 --from 1 --to 2 -o yard.mp4 --overwrite", 1, "never overwritten"),
        ("clip yard.mp4 --from 1 --to 2 -o yard.mp4/a.mp4", 1, "was not written"),
        ("still yard.mp4 --at 6 -o a.png", 1, "outside"),
        ("still yard.mp4 --at 1 -o .", 1, "folder"),
        ("still gone.mp4 --at 1 -o a.png", 1, "gone.mp4"),
        ("report nowhere -o a.pdf", 1, "not a case"),
        ("verify .", 1, "not a package"),
    ],
)
def test_a_wrong_call_changes_nothing(command, status, cause, affray, tmp_path):
    before = sha256(tmp_path / "yard.mp4")
    code, said = affray(command)
    assert (code, cause in said) == (status, True), said
    assert {path.name: sha256(path) for path in tmp_path.iterdir()} == {"yard.mp4": before}


def test_a_file_is_overwritten_only_when_asked(affray, tmp_path):
    (tmp_path / "a.png").write_bytes(b"mine")
    assert affray("still yard.mp4 --at 1 -o a.png")[0] == 1
    assert (tmp_path / "a.png").read_bytes() == b"mine"
    assert affray("still yard.mp4 --at 1 -o a.png --overwrite --caption --camera 東門")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_case_goes_out_and_is_checked(affray, tmp_path):
    with open_paths([tmp_path / "yard.mp4"], case=tmp_path / "case") as review:
        review.verdicts.add([Place(*review.board.sources, Span(1, 2))], MarkKind.INCIDENT)
    assert affray("clip yard.mp4 --from 1 --to 2 --case case -o a.mp4")[0] == 0
    assert affray("report case -o a.pdf --tables rows")[0] == 0
    assert sha256(tmp_path / "a.mp4") in (tmp_path / "rows/clips.csv").read_text("utf-8")
    assert affray("package case -o out")[0] == affray("verify out")[0] == 0
    assert affray("package case -o out")[0] == 1
    (tmp_path / "out/audit.jsonl").write_bytes(b"")
    status, said = affray("verify out")
    assert (status, said.splitlines()[0]) == (1, "changed: audit.jsonl")


@pytest.mark.parametrize("options", [[], ["--original"]])
def test_a_full_disk_leaves_nothing(options, recorder_files, tmp_path):
    resource = pytest.importorskip("resource")
    clip = ["clip", recorder_files / "plain.mp4", "--from", "0", "--to", "24", *options]
    result = subprocess.run(
        [sys.executable, "-B", "-m", "affray", *clip, "-o", tmp_path / "a.mp4"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"affray: {tmp_path / 'a.mp4'} was not written")
    assert not list(tmp_path.iterdir())


def test_a_kill_leaves_nothing_that_looks_finished(recorder_files, tmp_path):
    clip = ["clip", recorder_files / "plain.mp4", "--from", "0", "--to", "24", "--caption"]
    with subprocess.Popen([sys.executable, "-m", "affray", *clip, "-o", tmp_path / "a.mp4"]) as run:
        while run.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.001)
        run.kill()
    assert [path.suffix for path in tmp_path.iterdir()] == [".unfinished"]


@pytest.fixture
def case(tmp_path):
    with open_paths([tmp_path / "yard.mp4"], case=tmp_path / "case") as review:
        review.verdicts.add([Place(*review.board.sources, Span(1, 2))], MarkKind.INCIDENT)
    return tmp_path / "case"


@pytest.mark.parametrize(
    "command",
    [
        "report case -o a.pdf",
        "package case/case.sqlite -o out",
        "clip yard.mp4 --from 1 --to 2 --case case -o a.mp4",
        "still yard.mp4 --at 1 --case case -o a.png",
        "redact yard.mp4 --case case --list",
        "scan nothing --case case --workers 1",
        "label yard.mp4 --from 4 --to 5 --as violent --case case",
    ],
)
def test_an_altered_case_is_named_and_fails(command, affray, case):
    tamper(case, "DELETE FROM records WHERE kind = 'Mark'")
    status, said = affray(command)
    assert status == 1
    assert "0:00:01.000 of yard.mp4, which the log has as “incident”: removed" in said


def test_an_altered_hash_is_not_blamed_on_the_file_alone(affray, case):
    edit = "UPDATE records SET body = json_set(body, '$.sha256', '0') WHERE kind = 'Recording'"
    tamper(case, edit)
    status, said = affray("report case -o a.pdf")
    assert status == 1 and "facts of yard.mp4: changed outside Affray" in said


def test_verify_takes_the_fingerprint_to_expect(affray, case):
    fingerprint = affray("package case -o out")[1].split()[-1]
    status, said = affray(f"verify out --fingerprint {fingerprint}")
    assert status == 0 and f"Signed with the key {fingerprint}" in said
    assert affray(f"verify out --fingerprint SHA256:{'A' * 43}")[0] == 1
    assert affray("verify out --fingerprint short")[0] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only here can a name be any bytes")
def test_a_name_that_is_not_utf8_goes_from_scan_to_package(affray, tmp_path, monkeypatch):
    monkeypatch.setattr("affray.cli.scan._pool", lambda *_: InlinePool())
    folder = Path(os.fsdecode(b"entr\xe9e"))
    folder.mkdir()
    good = Path("yard.mp4").rename(folder / os.fsdecode(b"caf\xe9_20260314093000.mp4"))
    (folder / os.fsdecode(b"vid\xe9.mp4")).write_bytes(b"no video")
    (folder / os.fsdecode(b"not\xe9.txt")).write_bytes(b"notes")
    case = f"{folder}-case"
    assert affray(f"scan {folder} --case {case} --json a.json --csv a.csv")[0] == 1
    first, second = json.loads(Path("a.json").read_bytes())["recordings"]
    assert (Path(first["path"]), first["status"]) == (good.absolute(), "complete")
    assert second["status"] == "unreadable"
    assert r"vid\udce9.mp4" in Path("a.csv").read_text(encoding="utf-8-sig")
    for command in [
        f"label {good} --from 1 --to 5 --as violent --case {case}",
        f"still {good} --at 1 --caption --case {case} -o {folder}.png",
        f"clip {good} --from 1 --to 2 --case {case} -o {folder}-clips/a.mp4",
        f"package {case} -o {folder}-package --caption",
        f"verify {folder}-package",
    ]:
        status, said = affray(command)
        assert status == 0, said
    tables = json.loads(Path(f"{folder}-package/tables/report.json").read_bytes())
    assert (tables["sources"][0]["file"], first["camera"]) == (good.name, "caf?")


@pytest.mark.parametrize("in_case", ["", "--case case"])
def test_a_further_recording_of_a_file(affray, tmp_path, in_case):
    joined(tmp_path / "two.mp4", two_cameras(tmp_path, "mp4"))
    if in_case:
        with Review(tmp_path / "case") as review:
            review.index(*review.add([tmp_path / "two.mp4"]).recordings.values())
    status, said = affray(f"clip two.mp4 --recording 2 --from 1 --to 2 -o a.mp4 {in_case}")
    assert (status, play(tmp_path / "a.mp4").numbers) == (0, [*range(1010, 1020)])
    assert "two.mp4 (recording 2)" in said
    status, said = affray(f"still two.mp4 --recording 3 --at 1 -o a.png {in_case}")
    assert (status, "no recording 3" in said) == (1, True)
