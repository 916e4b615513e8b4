import pytest

from affray.core.files import writing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "report.pdf"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="full"), writing(path) as scratch:
        scratch.write_bytes(b"half")
        raise OSError("disk full")
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]
