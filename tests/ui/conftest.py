import pytest
from PySide6.QtCore import QThread

from affray.ui.theme import apply_theme
from tests.ui.user import User


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)


@pytest.fixture
def user(qtbot, themed):
    """Someone at a newly started window. When it closes, no thread may be left running."""
    user = User(qtbot)
    yield user
    user.quit()
    assert not [thread for thread in user.window.findChildren(QThread) if thread.isRunning()]
