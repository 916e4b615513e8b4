from contextlib import closing

import pytest

from affray.case.alerts import Arrival
from affray.case.store import Store
from tests.watch.servers import RtspServer, missing_programs
from tests.watch.watches import flash_case


@pytest.fixture
def case(tmp_path, monkeypatch):
    return flash_case(tmp_path / "case", monkeypatch)


@pytest.fixture
def store(case):
    """The case as another window sees it."""
    with closing(Store(case)) as opened:
        yield opened


@pytest.fixture
def checked(store):
    """Gives a condition: that so many recordings have raised whatever alerts they will."""
    return lambda count: (
        lambda: sum(it.checked for it in store.refresh().of(Arrival).values()) >= count
    )


@pytest.fixture
def server(tmp_path):
    if missing := missing_programs():
        pytest.skip(f"needs {' and '.join(missing)} on the PATH: see docs/watching.md")
    server = RtspServer(tmp_path)
    try:
        server.start()
        yield server
    finally:
        server.kill()
