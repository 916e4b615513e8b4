import pytest

from affray.core.places import SHIPPED_MODEL
from affray.detect.violence.detector import ActionVectors
from affray.detect.violence.model import load_model


@pytest.fixture(scope="session")
def stage():
    return ActionVectors(load_model(SHIPPED_MODEL).extractor)
