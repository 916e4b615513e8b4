import sys

import pytest

from affray.cli import main
from tests.videos import write_video


@pytest.fixture
def affray(monkeypatch, capsys, tmp_path):
    """Runs a command in a folder that holds `yard.mp4`, and gives its status and all it printed."""
    write_video(tmp_path / "yard.mp4", 60)
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["affray", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run
