import shutil
from pathlib import Path

import pytest

import affray
from affray.core import keys


@pytest.fixture
def package(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(affray.__file__).parent, tmp_path / "affray")
    monkeypatch.setattr(keys, "_PACKAGE", copy)
    monkeypatch.setattr(keys, "code_digest", keys.code_digest.__wrapped__)
    return copy


def test_a_key_follows_the_code_that_divides_and_reads_footage_and_no_other(package):
    seen = {keys.work_key("stage")}
    for name in ["scan/chunks", "scan/idle", "detect/windows", "footage/reader", "ui/window"]:
        with (package / f"{name}.py").open("a") as file:
            file.write("CHANGED = True\n")
        key = keys.work_key("stage")
        assert (key in seen) == (name == "ui/window")
        seen.add(key)


def test_line_endings_make_no_difference(package):
    before, path = keys.work_key(), package / "scan/chunks.py"
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode())
    assert keys.work_key() == before
