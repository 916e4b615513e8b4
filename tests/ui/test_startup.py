"""Starting for real on X11, which offscreen Qt never loads, and failing to."""

import os
import shutil
import subprocess
import sys
import textwrap

import pytest

from affray.core.errors import AffrayError
from affray.ui import startup

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="X11 and its libraries")

QUIT_AT_FIRST_PICTURE = """
    from PySide6.QtWidgets import QApplication
    from affray.cli import main
    from affray.ui.player.picture import PictureWidget

    paint = PictureWidget.paintEvent

    def paint_and_quit(self, event):
        paint(self, event)
        if self.image and not QApplication.property(QApplication.instance(), "seen"):
            QApplication.instance().setProperty("seen", True)
            print(QApplication.platformName(), self.window().windowTitle())
            self.window().commands.quit.trigger()

    PictureWidget.paintEvent = paint_and_quit
    main()
"""


def run(*command, **variables):
    unset = ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    return subprocess.run(
        command, env=environment | variables, capture_output=True, encoding="utf-8", timeout=120
    )


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_the_window_opens_a_file_under_xvfb_and_quits_cleanly(recorder_files):
    script, file = textwrap.dedent(QUIT_AT_FIRST_PICTURE), recorder_files / "plain.mp4"
    result = run("xvfb-run", "--auto-servernum", sys.executable, "-c", script, file)
    assert (result.returncode, result.stdout) == (0, "xcb plain.mp4 — Affray\n")


@pytest.mark.parametrize("variables", [{}, {"DISPLAY": "not a display"}])
def test_without_a_display_it_names_the_command_to_run_instead(variables):
    result = run(sys.executable, "-m", "affray", **variables)
    assert result.returncode == 1
    assert "affray scan" in result.stderr and "Traceback" not in result.stderr


def test_missing_libraries_are_named_with_their_packages(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(startup, "_loads", lambda name: "EGL" not in name and "cursor" not in name)
    with pytest.raises(AffrayError, match="sudo apt install libegl1 libxcb-cursor0\n"):
        startup.check_system()
