import os

import pytest

from affray.footage.discover import discover


def test_a_folder_gives_whatever_may_be_footage(tmp_path, recorder_files):
    video = (recorder_files / "plain.mp4").read_bytes()
    footage = {"a/b/one.mp4": video, "a/misnamed.txt": video, "empty.mp4": b"", "x.sec": b"\1\2\3"}
    other = {
        "Player.exe": b"MZ\0",
        "a/notes": b"Dear Sir",
        "a/._one.mp4": b"\0\5\26\7",
        "lock": b"",
    }
    for name, content in (footage | other).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    found = discover([tmp_path, tmp_path / "a"])
    assert sorted(found.recordings) == sorted(tmp_path / name for name in footage)
    assert sorted(found.skipped) == sorted(tmp_path / name for name in other)


def test_a_file_that_is_named_is_never_skipped(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("notes", encoding="utf-8")
    assert discover([notes, tmp_path, tmp_path / "gone"]) == ([notes, tmp_path / "gone"], [])


@pytest.mark.skipif(os.name == "nt", reason="needs pipes and links")
def test_neither_a_pipe_nor_a_loop_of_links_stalls_it(tmp_path):
    os.mkfifo(tmp_path / "pipe.mp4")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert discover([tmp_path]) == ([], [tmp_path / "pipe.mp4"])


def test_wildcards_are_expanded_but_brackets_are_not(tmp_path):
    (folder := tmp_path / "[1]").mkdir()
    for name in ("a[M].mp4", "b[M].mp4", "bM.mp4"):
        (folder / name).write_bytes(b"")
    (folder / "notes[M].txt").write_text("notes", encoding="utf-8")
    assert discover([folder / "*[M].*", folder / "*.avi"]) == (
        [folder / "a[M].mp4", folder / "b[M].mp4", folder / "*.avi"],
        [folder / "notes[M].txt"],
    )
