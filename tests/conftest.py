import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from affray.core import places
from affray.core.errors import AffrayError
from affray.detect.violence.model import save_model
from affray.networks.catalogue import NETWORKS
from affray.networks.store import is_installed
from affray.review.session import Review
from affray.ui.startup import check_system
from tests.cases import plain_model
from tests.videos import write_video

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

try:
    check_system()
    NO_QT = None
except AffrayError as error:
    NO_QT = f"The window's tests were left out. {error}"
    collect_ignore = ["ui"]


def pytest_addoption(parser, pluginmanager):
    parser.addoption(
        "--require-networks", action="store_true", help="fail, not skip, without the real networks"
    )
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


@pytest.fixture(scope="session", autouse=True)
def hidden_networks(tmp_path_factory):
    """Hides installed networks from fixtures of every scope, and gives the folder that was set."""
    folder = os.environ.get("AFFRAY_NETWORKS")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AFFRAY_NETWORKS", str(tmp_path_factory.mktemp("no-networks")))
        yield folder and Path(folder).absolute()


@pytest.fixture(autouse=True)
def networks_only_if_asked_for(request, monkeypatch):
    if "networks" in request.fixturenames:
        monkeypatch.setenv("AFFRAY_NETWORKS", str(request.getfixturevalue("networks")))
    else:
        monkeypatch.delenv("AFFRAY_NETWORKS")  # which leaves the test's own, empty home


@pytest.fixture(scope="session")
def skip_for_networks(pytestconfig):
    return pytest.fail if pytestconfig.getoption("require_networks") else pytest.skip


@pytest.fixture(scope="session")
def networks(hidden_networks, skip_for_networks):
    """The real networks' folder. A fixture wider than a test must set AFFRAY_NETWORKS to it."""
    with pytest.MonkeyPatch.context() as patch:
        if hidden_networks:
            patch.setenv("AFFRAY_NETWORKS", str(hidden_networks))
        if not all(map(is_installed, NETWORKS)):
            skip_for_networks("needs networks: set AFFRAY_NETWORKS, and `affray networks install`")
    return hidden_networks


@pytest.fixture(scope="session")
def footage():
    if "AFFRAY_FOOTAGE" not in os.environ:
        pytest.skip("needs real footage: set AFFRAY_FOOTAGE to the folder that holds labels.csv")
    return Path(os.environ["AFFRAY_FOOTAGE"])


@pytest.fixture(scope="session")
def recorder_files():
    return Path(__file__).parent / "recorder-files"


@pytest.fixture(scope="session")
def plain_model_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "plain.npz"
    save_model(plain_model(), path)
    return path


@pytest.fixture
def plain(plain_model_file, monkeypatch):
    """Ship the plain model, so that no result depends on how the real one scores."""
    monkeypatch.setattr(places, "SHIPPED_MODEL", plain_model_file)


@pytest.fixture(scope="session")
def minute_file(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("minute") / "minute.mp4", 600, size=(96, 72))


@pytest.fixture
def minute(minute_file, tmp_path):
    """Makes a minute of footage under a name. No two have the same hash."""

    def make(name="yard.mp4"):
        path = tmp_path / "footage" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(minute_file, path)
        with path.open("ab") as file:
            file.write((8 + len(name.encode())).to_bytes(4) + b"free" + name.encode())
        return path

    return make


@pytest.fixture
def review(tmp_path, plain):
    with Review(tmp_path / "case") as opened:
        yield opened
