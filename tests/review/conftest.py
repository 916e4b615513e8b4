"""Fixtures for tests of cases and learning."""

import shutil

import pytest

from affray.core import places
from affray.model.file import save_model
from affray.review.session import Review
from tests.cases import plain_model
from tests.videos import write_video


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
