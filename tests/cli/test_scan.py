import csv
import json
import os
import shutil
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from affray.cli import app
from affray.core.files import sha256
from tests.scan.scenes import InlinePool


@pytest.fixture
def affray(monkeypatch):
    monkeypatch.setattr("affray.cli.scan._pool", lambda *_: InlinePool())
    return lambda *arguments: CliRunner().invoke(app, ["scan", *map(str, arguments)])


@pytest.fixture
def video(recorder_files, tmp_path):
    return tmp_path / shutil.copy(recorder_files / "plain.mp4", tmp_path)


def test_every_recorder_file_gives_its_answers(recorder_files, tmp_path):
    command = [sys.executable, "-m", "affray", "scan", recorder_files, tmp_path / "gone.mp4"]
    result = subprocess.run([*command, "--json", "-"], capture_output=True, check=False)
    assert result.returncode == 1
    assert b"Traceback" not in result.stderr
    found = json.loads(result.stdout)
    assert found["skipped"] == [str(recorder_files / n) for n in ("README.md", "expected.json")]
    recordings = {recording["path"]: recording for recording in found["recordings"]}
    gone = recordings.pop(str(tmp_path / "gone.mp4"))
    assert (gone["status"], gone["sha256"], gone["peak_score"]) == ("unreadable", None, None)
    answers = json.loads((recorder_files / "expected.json").read_text(encoding="utf-8"))
    assert len(recordings) == len(answers)
    for name, expected in answers.items():
        recording = recordings[str(recorder_files / name)]
        assert recording["sha256"] == sha256(recorder_files / name)
        assert recording["status"] == expected["status"]
        assert (recording["problem"] is None) == (expected["status"] == "complete")
        assert recording["recorded_at"] == expected.get("recorded_at")
        coverage = [tuple(stretch.values())[:3] for stretch in recording["coverage"]]
        for state in {"not_recorded", "unreadable", "too_poor"} & expected.keys():
            assert (*expected[state], state) in coverage
        if expected.get("duration"):
            starts, ends, states = zip(*coverage, strict=True)
            assert (*starts, expected["duration"]) == (0, *ends)
            assert "not_analysed" not in states


def test_the_peak_score_is_the_highest_threshold_with_a_flag(affray, video):
    def scanned(threshold):
        result = affray(video, "--json", "-", "--threshold", threshold)
        assert result.exit_code == 0
        return json.loads(result.stdout)["recordings"][0]

    peak = scanned(0)["peak_score"]
    assert [flag["score"] for flag in scanned(peak)["flags"]] == [peak]
    assert scanned(min(peak * 1.001, 1))["flags"] == []


def test_a_case_gives_the_same_findings(affray, video, tmp_path):
    arguments = video, "--json", "-", "--threshold", 0
    in_case = affray(*arguments, "--case", tmp_path / "case")
    assert json.loads(in_case.stdout) == json.loads(affray(*arguments).stdout)


def test_the_table_shows_what_was_not_read(affray, recorder_files, tmp_path):
    files = [recorder_files / name for name in ("damaged-middle.mp4", "empty.mp4")]
    assert affray(*files, "--csv", tmp_path / "flags.csv", "--threshold", 0).exit_code == 1
    with (tmp_path / "flags.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["status"], row["kind"], row["start"]) for row in csv.DictReader(file)]
    assert rows[0][:2] == ("partial", "violence")
    assert rows[-2:] == [("partial", "unreadable", "8.0"), ("unreadable", "unreadable", "")]


def test_overrides(affray, video):
    result = affray(video, "--json", "-", "--aspect", "16:9", "--rate", 20)
    [recording] = json.loads(result.stdout)["recordings"]
    assert (recording["width"], recording["height"], recording["duration"]) == (512, 288, 12)
    assert "overridden" in recording["warnings"][0]


def test_results_never_replace_footage(affray, video, recorder_files):
    assert affray("--json", video, recorder_files / "plain.mp4").exit_code == 2
    assert sha256(video) == sha256(recorder_files / "plain.mp4")


@pytest.mark.parametrize(
    "wrong", [("--threshold", "nan"), ("--threshold", 2), ("--aspect", "wide"), ("--rotation", 45)]
)
def test_a_wrong_call(affray, video, wrong):
    assert affray(video, *wrong).exit_code == 2


def test_the_json_has_the_final_camera_the_offset_and_the_doubt(affray, video, tmp_path):
    names = ["v_2026-03-14T09-30-00+0100", "v_2026-03-14T09-30-01+0100", "w 3-4-2026 9.30.00am"]
    paths = [shutil.copy(video, tmp_path / f"{name}.mp4") for name in names]
    result = affray(*paths, "--aspect", "16x9", "--rate", "30000/1001", "--json", "-")
    first, second, third = json.loads(result.stdout)["recordings"]
    assert [first["camera"], second["camera"]] == ["v", "v (2)"]
    assert (first["recorded_at"], first["utc_offset"]) == ("2026-03-14T09:30:00", "+01:00")
    assert first["width"] / first["height"] == pytest.approx(16 / 9, abs=0.01)
    assert third["recorded_at"] is None
    assert "4 March 2026 or 3 April 2026" in third["warnings"][-1]


def test_a_console_without_a_names_letters_gets_escapes(video, tmp_path):
    video = video.rename(video.with_name("двор.mp4"))
    command = [sys.executable, "-m", "affray", "scan", video, "--workers", "1"]
    console = os.environ | {"PYTHONIOENCODING": "cp437"}
    result = subprocess.run(command, capture_output=True, check=True, env=console)
    assert rb"\u0434\u0432\u043e\u0440.mp4: " in result.stdout


def test_results_are_written_even_if_printing_fails(affray, video, tmp_path, monkeypatch):
    def closed(*_, **__):
        raise BrokenPipeError

    monkeypatch.setattr("typer.echo", closed)
    affray(video, "--json", tmp_path / "a.json", "--csv", tmp_path / "a.csv")
    assert json.loads((tmp_path / "a.json").read_bytes())["recordings"][0]["status"] == "complete"
    assert (tmp_path / "a.csv").read_text(encoding="utf-8-sig").startswith("path,")
