"""Drawing a place on the picture, and searching it."""

from PySide6.QtCore import QPointF

from affray.case.searches import SavedSearch
from tests.cases import add
from tests.search.yard import Walker, film


def test_a_case_without_traces_says_so_is_scanned_and_then_answers(user, review, tmp_path):
    add(review, film(tmp_path / "yard.mp4", 9, [Walker(3, 50), Walker(6, -50, 170)]))
    user.open_case(review)
    view, card = user.station.wall.active, user.station.search_card
    frame = view.frame_rect()
    top, bottom = (
        QPointF(frame.center().x(), y).toPoint() for y in (frame.top() + 9, frame.bottom() - 9)
    )
    user.press("Shift+X")
    user.drag(view, top, bottom)
    user.until(lambda: card.result)
    assert card.heading.text() == "Nothing could be searched"
    assert "needs a new scan" in card.warning.text()
    assert not user.board.timeline.cameras[0].zones

    user.click_button("Scan it now")
    user.until(lambda: card.result.hits)
    assert card.heading.text() == "2 hits in 9 s: 1 back, 1 forward"
    assert [it.reason for it in user.rows] == ["Forward", "Back"]
    assert len(view.searched) == 2 and not card.warning.isVisible()

    user.click_button("Filters")
    user.dialog().least.setValue(50)
    user.click_button("Search")
    user.until(lambda: not card.result.hits)
    assert sorted(it.hits for it in review.case.refresh().of(SavedSearch).values()) == [0, 2]

    menu = user.window.commands.earlier_searches
    user.settle()
    menu.aboutToShow.emit()
    next(it for it in menu.actions() if "2 hits" in it.text()).trigger()
    user.until(lambda: len(card.result.hits) == 2)
    user.press("Esc")
    assert not view.searched
