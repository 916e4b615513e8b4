import sys

import pytest

from affray.case.records import MarkKind
from affray.cli import main
from affray.learn import library
from affray.review.session import open_case


@pytest.fixture
def affray(plain, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["affray", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run


def test_label_learn_and_roll_back(affray, minute, tmp_path):
    label = "label", minute(), "--from", "0:10", "--to", "14.5", "--case", tmp_path / "case"
    assert affray(*label, "--as", "violent")[0] == affray(*label, "--as", "ordinary")[0] == 0
    assert [(clip.label, clip.frames) for clip in library.clips()] == [("ordinary", (100, 145))]
    with open_case(tmp_path / "case") as review:
        assert [item.kind for item in review.board.queue()] == [MarkKind.FALSE_ALARM]
    status, output = affray("learn")
    assert (status, "100.0% before, 100.0% after" in output) == (0, True)
    assert "*   1" in affray("models")[1]
    assert "*   0" in affray("models", "--roll-back")[1]
    assert "*   1" in affray("models", "--use", "1")[1]


@pytest.mark.parametrize(
    ("name", "start", "end", "status", "message"),
    [
        ("plain.mp4", 5, 2, 2, "must come after"),
        ("plain.mp4", "soon", 2, 2, "not a time"),
        ("plain.mp4", 5, 500, 1, "outside plain.mp4"),
        ("damaged-middle.mp4", 9, 10, 1, "damaged"),
        ("empty.mp4", 0, 2, 1, "empty"),
        ("absent.mp4", 0, 2, 1, "not found"),
        (".", 0, 2, 1, "folder"),
    ],
)
def test_a_bad_label_adds_nothing(affray, recorder_files, name, start, end, status, message):
    result = affray("label", recorder_files / name, "--from", start, "--to", end, "--as", "violent")
    assert (result[0], message in result[1]) == (status, True)
    assert library.clips() == []


def test_learning_needs_a_library_and_a_model_must_exist(affray):
    assert affray("learn") == (
        1,
        "affray: The library is empty. Mark some false alarms or incidents first.\n",
    )
    assert "no model 7" in affray("models", "--use", "7")[1]
