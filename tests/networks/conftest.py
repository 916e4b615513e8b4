import pytest

from tests.networks.fakes import serving


@pytest.fixture
def hub():
    with serving() as served:
        yield served
