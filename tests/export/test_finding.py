import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.core.errors import Cancelled
from affray.core.span import Span
from affray.export.finding import LOOK_SECONDS, Hiding, find_masks, frames_to_look_at
from affray.export.redaction import fill
from affray.export.tracking import every_picture
from affray.workflows.exporting import file_exhibit
from tests.export.walkers import BLUE, GREEN, RED, install_colour_finder, paint, street, visible
from tests.videos import write_video


def filmed(path, draw=street, frames=40):
    return file_exhibit(write_video(path, frames, draw=draw)).during(Span(0, frames / 10))


@pytest.fixture(scope="module")
def excerpt(tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("street") / "street.mp4")


def filled(excerpt, masks):
    return [fill(picture.rgb(), masks, picture) for picture in every_picture([excerpt])]


def test_boxes_grow_with_people_and_leave_the_rest(excerpt, monkeypatch):
    install_colour_finder(monkeypatch)
    masks = find_masks([excerpt], Hiding())
    pictures = filled(excerpt, masks)
    assert (visible(pictures, RED), visible(pictures, BLUE)) == ([], [])
    assert visible(pictures, GREEN) == list(range(40))
    _, red = masks
    assert red.box_at(39).height > 1.4 * red.box_at(10).height
    assert max(np.mean(picture == 0) for picture in pictures) < 0.25


@pytest.mark.parametrize("blind", [Span(0, 0.08), Span(0.3, 0.42), Span(0.58, 1)])
def test_someone_is_covered_before_between_and_after_sightings(excerpt, monkeypatch, blind):
    install_colour_finder(monkeypatch, lambda colour, x: colour == RED and blind.holds(x))
    masks = find_masks([excerpt], Hiding())
    assert (len(masks), visible(filled(excerpt, masks), RED)) == (2, [])


def test_heads_and_vehicles(excerpt, monkeypatch):
    install_colour_finder(monkeypatch)
    pictures = filled(excerpt, find_masks([excerpt], Hiding(heads_only=True, vehicles=True)))
    assert visible(pictures, GREEN) == visible([it[:14] for it in pictures], BLUE) == []
    assert visible([it[40:] for it in pictures], BLUE) == list(range(40))


def test_a_lunge_between_two_looks_is_followed(tmp_path, monkeypatch):
    def lunge(number, size):
        picture = np.full((*size[::-1], 3), 110, np.uint8)
        paint(picture, RED, 60 + {4: 10, 5: 10}.get(number, 0), 40, 24, 48)
        return picture

    install_colour_finder(monkeypatch)
    excerpt = filmed(tmp_path / "lunge.mp4", lunge, 10)
    [mask] = find_masks([excerpt], Hiding())
    assert mask.box_at(4).x + mask.box_at(4).width >= 60 + 10 + 24


def test_people_who_meet_and_turn_back_keep_their_own_boxes(tmp_path, monkeypatch):
    def meeting(number, size):
        picture = np.full((*size[::-1], 3), 110, np.uint8)
        paint(picture, RED, 82 - 3 * abs(number - 15), 40)
        paint(picture, BLUE, 90 + 3 * abs(number - 15), 40)
        return picture

    install_colour_finder(monkeypatch)
    excerpt = filmed(tmp_path / "meeting.mp4", meeting, 30)
    _, *all_but_red = find_masks([excerpt], Hiding())
    pictures = filled(excerpt, all_but_red)
    assert visible(pictures, BLUE) == [] and {0, 29} <= set(visible(pictures, RED))


def test_it_can_be_cancelled(excerpt, monkeypatch):
    def cancel(done, step):
        raise Cancelled

    install_colour_finder(monkeypatch)
    with pytest.raises(Cancelled):
        find_masks([excerpt], Hiding(), cancel)


@given(st.lists(st.floats(0.01, 2), min_size=1, max_size=60))
def test_no_frame_lies_in_a_long_wait_between_looks(steps):
    times = np.cumsum(steps)
    looks = np.flatnonzero(frames_to_look_at(times))
    assert (looks[0], looks[-1]) == (0, len(times) - 1)
    assert (np.diff(times[looks])[np.diff(looks) > 1] < LOOK_SECONDS + 0.002).all()


def test_the_real_network_gives_two_fighters_a_box_each(networks, footage):
    exhibit = file_exhibit(footage / "ut-interaction/violent/kick-01.mp4")
    masks = find_masks([exhibit.during(Span(0, 0.3))], Hiding())
    left, right = sorted(mask.box_at(4) for mask in masks)
    assert left.x + left.width < exhibit.index.size[0] / 2 < right.x
    assert min(left.height, right.height) > exhibit.index.size[1] * 0.7
