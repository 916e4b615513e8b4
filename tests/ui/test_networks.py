import pytest
from PySide6.QtWidgets import QApplication, QToolButton

from affray.networks import store
from affray.networks.installing import install
from affray.ui.tasks import TaskBar
from tests.networks.fakes import FILE, TOY, serving


@pytest.fixture
def hub(user):
    with serving() as served:
        yield served


@pytest.fixture
def case(review, minute):
    review.add([minute()])
    return review


def installing(user):
    return [bar for bar in user.window.findChildren(TaskBar) if bar.running and bar.outlives_case]


def test_the_offer_is_made_once_and_leaves_the_keyboard_alone(user, case):
    user.open_case(case)
    offer = user.station.notices.networks
    assert (
        offer.isVisible()
        and "halve false alarms, and find people" in offer.words.text()
        and "953 MB" in offer.words.text()
    )
    assert QApplication.focusWidget() is user.station.wall.active
    user.click(offer.findChild(QToolButton))
    assert offer.isHidden() and QApplication.focusWidget() is user.station.wall.active
    user.quit()
    user.start()
    user.open_case(case)
    assert user.station.notices.networks.isHidden()


def test_installed_networks_are_not_offered(user, hub, case):
    install([TOY])
    user.open_case(case)
    assert user.station.notices.networks.isHidden()
    user.window.commands.install_networks.trigger()
    assert "already installed" in user.read_message()


def test_one_click_installs_even_if_the_case_is_closed(user, hub, case, qtbot):
    hub.second_half.clear()
    user.open_case(case)
    assert not hub.requests
    user.click_button("Install")
    assert user.station.notices.networks.isHidden()
    user.window.commands.install_networks.trigger()
    user.press("Ctrl+W")
    assert user.station is None and len(installing(user)) == 1
    user.window.close()
    assert "Installing the networks" in user.dialog().text()
    user.click_button("Cancel")
    with qtbot.waitSignal(user.window.networks.installed, timeout=120_000):
        hub.second_half.set()
    store.check(TOY)


def test_a_download_can_be_cancelled(user, hub):
    hub.second_half.clear()
    user.window.commands.install_networks.trigger()
    user.until(lambda: store.downloaded(TOY))
    user.click(installing(user)[0].findChild(QToolButton))
    hub.second_half.set()
    user.until(lambda: not installing(user))
    assert store.downloaded(TOY) and not store.is_installed(TOY)


def test_a_folder_serves_instead_of_the_hub(user, hub, tmp_path):
    user.window.commands.install_networks_from.trigger()
    user.choose_folder(tmp_path)
    assert "does not hold the network toy" in user.read_message()
    (tmp_path / TOY.file).write_bytes(FILE)
    user.window.commands.install_networks_from.trigger()
    user.choose_folder(tmp_path)
    user.until(lambda: "installed" in user.window.statusBar().currentMessage())
    assert store.is_installed(TOY) and not hub.requests
