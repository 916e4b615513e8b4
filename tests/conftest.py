import os
from pathlib import Path

import pytest
from hypothesis import settings

from affray.core.errors import AffrayError
from affray.ui.startup import check_system

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

try:
    check_system()
    NO_QT = None
except AffrayError as error:
    NO_QT = f"The window's tests were left out. {error}"
    collect_ignore = ["ui"]


def pytest_addoption(pluginmanager):
    if NO_QT:  # the plugin would load Qt, and fail, before any test runs
        pluginmanager.set_blocked("pytest-qt")


def pytest_terminal_summary(terminalreporter):
    if NO_QT:
        terminalreporter.write_line(NO_QT, yellow=True)


@pytest.fixture(autouse=True)
def affray_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AFFRAY_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def footage():
    if "AFFRAY_FOOTAGE" not in os.environ:
        pytest.skip("needs real footage: set AFFRAY_FOOTAGE to the folder that holds labels.csv")
    return Path(os.environ["AFFRAY_FOOTAGE"])


@pytest.fixture(scope="session")
def recorder_files():
    return Path(__file__).parent / "recorder-files"
