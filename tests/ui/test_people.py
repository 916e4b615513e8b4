import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QLabel

from affray.case.records import MarkKind
from affray.case.searches import SavedSearch
from affray.networks.catalogue import DETR
from affray.review.lanes import Moment
from affray.search.people.finding import CLICKED
from tests.opinions import seem_installed
from tests.people import BLUE, RED, SIZE, Walker, add_scanned, stand_in, write_street

SUSPECT = Walker(1, RED, BLUE)


@pytest.fixture
def street(user, review, tmp_path):
    walkers = SUSPECT, Walker(9, BLUE, RED), SUSPECT._replace(start=17, top=80)
    key = add_scanned(review, write_street(tmp_path / "a" / "street.mp4", 24, *walkers))
    user.open_case(review)
    return key


@pytest.fixture
def network(monkeypatch):
    seem_installed(DETR)
    stand_in(monkeypatch)


def click_at(user, x, y):
    view = user.station.wall.active
    frame = view.frame_rect()
    scale = frame.width() / SIZE[0]
    user.click(view, (frame.topLeft() + QPointF(x, y) * scale).toPoint())


def show(user, key, time):
    user.playhead.pause()
    user.playhead.seek(Moment(key, time))
    user.frame()


def hits(user):
    user.until(lambda: user.station.search_card.result)
    return [round(item.start) for item in user.rows]


def test_a_click_lists_appearances_whose_box_follows_them(user, network, street):
    show(user, street, 3.0)
    user.press("P")
    click_at(user, *SUSPECT.centre(3.0))
    assert any("no face is recognised" in it.text() for it in user.dialog().findChildren(QLabel))
    user.click_button("Search")
    assert hits(user) == [1, 17, 9] and user.rows[0].reason == CLICKED
    user.click_row(1)
    for time in (18.0, 21.0):
        show(user, street, time)
        box = user.station.wall.active.box
        assert box.x + box.width / 2 == pytest.approx(SUSPECT.centre(time - 16)[0], abs=2)
    user.press("B")
    assert [item.kind for item in user.board.items.values()] == [MarkKind.BOOKMARK]


def test_a_marked_range_is_searched_by_colour_and_can_be_again(user, network, street):
    user.station.selection.set_marks(Moment(street, 8.0), Moment(street, 23.9))
    user.press("Shift+P")
    user.pick(user.dialog().above, "Red")
    assert user.dialog().cost.text().startswith("16 s of 16 s")
    user.click_button("Search")
    assert hits(user) == [17]
    [saved] = user.board.inputs.records.of(SavedSearch).values()
    assert saved.question.startswith("People in red above the waist, on all cameras, from ")
    user.station.queue.end_search()
    menu = user.window.commands.earlier_searches
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    assert hits(user) == [17]


def test_picking_can_be_cancelled_and_a_miss_is_explained(user, network, street):
    show(user, street, 3.0)
    user.press("P")
    assert user.station.people.notice.isVisible()
    user.press("Esc")
    assert user.station.people.notice.isHidden()
    user.press("P")
    click_at(user, 180, 135)
    assert "No person or vehicle was found" in user.read_message()


def test_without_the_network_it_offers_it(user, street):
    for key in ("P", "Shift+P"):
        user.press(key)
        assert "needs the network detr" in user.dialog().text()
        user.click_button("Cancel")
    assert not user.station.people.picking
