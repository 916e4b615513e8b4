import math
import threading
from itertools import compress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.core.coverage import Cause, State, Stretch
from affray.core.errors import AffrayError, Cancelled
from affray.core.geometry import Box, box_along
from affray.core.span import Span
from affray.footage.reader import Reader
from affray.networks.objects import ObjectKind
from affray.networks.store import NetworkUnavailable
from affray.review.items import Place
from affray.review.lanes import Moment
from affray.search.people import looks
from affray.search.people.appearances import follow
from affray.search.people.finding import CLICKED, search_people
from affray.search.people.looks import ColourName
from affray.search.people.queries import ByColour, Click, PeopleQuery
from affray.search.people.scope import places_around
from affray.search.people.sightings import SIGHTING, SeenFrame
from tests.people import BLACK, BLUE, GREEN, RED, Walker, add_scanned, stand_in, write_street

SUSPECT = Walker(1, RED, BLUE)
UPSIDE_DOWN = Walker(2, BLUE, RED, top=80)
ANYONE = ByColour(ObjectKind.PERSON)


@pytest.fixture
def shown(monkeypatch):
    return stand_in(monkeypatch)


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    path = tmp_path_factory.mktemp("street") / "street.mp4"
    later = Walker(12, GREEN, BLACK), SUSPECT._replace(start=22, top=70)
    return write_street(path, 32, SUSPECT, UPSIDE_DOWN, *later)


def search(review, colours=ANYONE, like=None, scope=None, **more):
    whole = (Place(key, Span(0.0, it.duration)) for key, it in review.refresh().sources.items())
    query = PeopleQuery(tuple(scope or whole), "anywhere", like, None if like else colours)
    return search_people(review, query, **more)


def starts(result):
    return [round(hit.span.start) for hit in result.hits]


def click_on(key, walker, time):
    return Click(key, time, *walker.centre(time))


def test_a_clicked_person_is_found_later_and_on_a_darker_camera(review, shown, street, tmp_path):
    key = add_scanned(review, street)
    walkers = UPSIDE_DOWN, SUSPECT._replace(start=4, size=(12, 34))
    other = add_scanned(review, write_street(tmp_path / "b" / "lane.mp4", 11, *walkers, light=0.8))
    result = search(review, like=click_on(key, SUSPECT, 3.0))
    first = [(hit.recording, round(hit.span.start), hit.remark) for hit in result.hits[:3]]
    assert first == [(key, 1, CLICKED), (key, 22, ""), (other, 4, "")]
    assert len(result.hits) == 6 and not result.unsearched and "No face" in result.caveat
    x, y, width, height = box_along(result.hits[0].trail, 4.0)
    assert (x + width / 2, y + height / 2) == pytest.approx(SUSPECT.centre(4.0), abs=2)


def test_a_click_on_nobody_says_so(review, shown, street):
    with pytest.raises(AffrayError, match="No person or vehicle was found where you clicked"):
        search(review, like=Click(add_scanned(review, street), 3.0, 180, 135))


def test_colours_are_asked_for_by_garment(review, shown, street):
    add_scanned(review, street)
    assert starts(search(review)) == [1, 2, 12, 22]
    assert sorted(starts(search(review, ANYONE._replace(upper=ColourName.RED)))) == [1, 22]
    assert starts(search(review, ANYONE._replace(lower=ColourName.RED))) == [2]
    result = search(review, ByColour(ObjectKind.PERSON, ColourName.GREEN, ColourName.BLUE))
    assert not result.hits and result.question.startswith("People in green above the waist and")


def test_a_distant_speck_comes_after_a_near_figure(review, shown, tmp_path):
    speck = Walker(1, RED, RED, top=100, size=(6, 14), speed=10)
    add_scanned(
        review, write_street(tmp_path / "a" / "far.mp4", 10, speck, SUSPECT._replace(start=3))
    )
    assert starts(search(review, ANYONE._replace(upper=ColourName.RED))) == [3, 1]


def test_a_parked_car_is_one_hit_and_comes_after_a_moving_one(review, shown, tmp_path):
    parked = Walker(0, RED, RED, top=100, size=(44, 20), speed=0, seconds=30)
    passing = Walker(21, RED, BLACK, top=70, size=(44, 20), speed=20)
    path = write_street(tmp_path / "a" / "cars.mp4", 30, parked, passing, SUSPECT)
    add_scanned(review, path, movement=[Span(0, 8), Span(20, 28)])
    result = search(review, ByColour(ObjectKind.VEHICLE, ColourName.RED))
    assert [(round(it.span.start), it.remark) for it in result.hits] == [
        (21, ""),
        (0, "Not moving"),
    ]


def test_it_looks_only_at_movement_and_accounts_for_the_rest(review, shown, street):
    coverage = [
        Stretch(0, 16, State.ANALYSED),
        Stretch(16, 18, State.TOO_POOR, Cause.NO_PICTURE),
        Stretch(21, 32, State.TOO_POOR, Cause.FEW_FRAMES),  # people can still be seen
    ]
    add_scanned(review, street, [Span(0, 9)], coverage)
    result = search(review)
    assert starts(result) == [1, 2, 22] and len(shown) == result.searched == 20
    assert [(*it.span, it.reason.split(":")[0]) for it in result.unsearched] == [
        (16, 18, "Too poor"),
        (18, 21, "Not scanned yet"),
        (9, 16, "No movement"),
    ]


def test_a_range_limits_the_hits_and_the_work_is_kept(review, shown, street):
    key = add_scanned(review, street)
    assert starts(search(review, scope=[Place(key, Span(9.0, 14.0))])) == [12]
    assert len(shown) == 15
    search(review)
    search(review, ANYONE._replace(upper=ColourName.RED))
    assert len(shown) == 32


def test_cancelling_stops_every_thread_and_keeps_finished_work(review, shown, street):
    def cancel(done, step):
        if done:
            raise Cancelled

    add_scanned(review, street)
    threads = threading.active_count()
    with pytest.raises(Cancelled):
        search(review, progress=cancel)
    assert threading.active_count() == threads
    shown.clear()
    assert starts(search(review)) == [1, 2, 12, 22] and len(shown) <= 17


def test_night_mode_is_no_answer_about_colour(review, shown, tmp_path):
    walkers = SUSPECT, SUSPECT._replace(start=11)
    key = add_scanned(review, write_street(tmp_path / "a" / "dusk.mp4", 20, *walkers, grey_from=10))
    red = search(review, ANYONE._replace(upper=ColourName.RED))
    assert starts(red) == [1] and red.unsearched_seconds == [("In black and white", 10)]
    like = search(review, like=click_on(key, walkers[1], 14.0))
    assert starts(like) == [11] and like.unsearched[0].span == (0, 10)
    assert starts(search(review)) == [1, 11]


def test_frames_that_fail_are_reported_and_tried_again(review, shown, street, monkeypatch):
    add_scanned(review, street)
    pictures = Reader.pictures
    with monkeypatch.context() as patch:
        patch.setattr(
            Reader, "pictures", lambda *given: (it for it in pictures(*given) if it.time < 20)
        )
        result = search(review)
    assert starts(result) == [1, 2, 12] and result.unsearched_seconds == [("Damaged", 12)]
    assert starts(search(review)) == [1, 2, 12, 22]


def test_a_file_that_has_gone_or_was_never_read_does_not_lose_the_rest(
    review, shown, street, minute
):
    add_scanned(review, street)
    add_scanned(review, gone := minute("gone.mp4"))
    review.add([minute("unread.mp4")])
    gone.unlink()
    result = search(review)
    assert starts(result) == [1, 2, 12, 22] and result.unread == 1
    assert result.unsearched_seconds == [("File could not be read", 60)]


def test_without_the_network_it_says_what_to_install(review, street):
    add_scanned(review, street)
    with pytest.raises(NetworkUnavailable, match=r"detr is not installed.*networks install"):
        search(review)


def test_a_range_goes_by_the_clock_and_takes_a_camera_with_none_whole(review, minute):
    names = "a/ch1_20260314220000.mp4", "b/ch2_20260314220030.mp4", "c/door.mp4"
    first, second, clockless = (add_scanned(review, minute(name)) for name in names)
    timeline = review.board.timeline

    def around(*offsets):
        moment = Moment(first, 40.0)
        return dict(places_around(timeline, moment, Span(*offsets), timeline.slots.values()))

    assert around(-5, 30) == {first: (35, 60), second: (5, 40), clockless: (0, 60)}
    assert around(-math.inf, -20) == {first: (0, 20), clockless: (0, 60)}


def test_the_time_between_two_files_is_not_searched(review, shown, minute):
    first, _ = (add_scanned(review, minute(f"ch1_2026031422{it}00.mp4")) for it in ("00", "05"))
    timeline = review.board.timeline
    scope = places_around(timeline, Moment(first, 60.0), Span(-2, 100), timeline.slots.values())
    result = search(review, scope=scope)
    assert result.searched == 2 and result.unsearched_seconds == [("Between two files", 100)]


def test_colours_have_their_everyday_names():
    expected = {
        (22, 20, 30): "black",
        (85, 85, 92): "black grey",
        (120, 124, 128): "grey",
        (175, 175, 180): "grey white",
        (235, 235, 225): "white",
        (130, 25, 40): "red",
        (240, 130, 20): "orange",
        (220, 230, 40): "yellow",
        (60, 100, 50): "green",
        (70, 90, 125): "blue",
        (100, 50, 140): "purple",
        (245, 160, 180): "pink",
        (105, 70, 45): "brown",
    }
    [named] = looks.name_colours(np.uint8([list(expected)]))
    assert [" ".join(compress(ColourName, it)) for it in named] == list(expected.values())


def test_the_ground_behind_a_figure_does_not_count():
    def look(coat, ground):
        empty = np.full((looks.HEIGHT, looks.WIDTH, 3), ground, np.uint8)
        figure = empty.copy()
        figure[:, 9:15] = coat
        return looks.describe(figure, [empty], ObjectKind.PERSON, (20, 50))[None]

    assert looks.likeness(look(RED, GREEN), look(RED, BLUE)) > 0.95
    assert looks.likeness(look(RED, GREEN), look(BLUE, GREEN)) < 0.6
    assert look(GREEN, GREEN)["scenery"] and not look(RED, GREEN)["scenery"]


@given(st.lists(st.lists(st.tuples(st.booleans(), st.integers(0, 300)), max_size=4), max_size=8))
def test_every_sighting_is_in_one_appearance_of_one_kind(frames):
    seen = []
    for time, figures in enumerate(frames):
        sightings = np.zeros(len(figures), SIGHTING)
        sightings["look"]["bands"][..., 0] = 255
        for row, (is_vehicle, x) in zip(sightings, figures, strict=True):
            row["vehicle"], row["box"] = is_vehicle, (x, 0, 20, 50)
        seen.append(SeenFrame(time, True, sightings))
    found = [
        (time, it.kind is ObjectKind.VEHICLE, box.x)
        for it in follow(seen)
        for time, box in it.trail
    ]
    assert sorted(found) == sorted((t, *it) for t, figures in enumerate(frames) for it in figures)


def test_a_box_waits_at_the_ends_of_its_trail():
    trail = (1.0, Box(0, 0, 10, 10)), (3.0, Box(20, 0, 10, 10))
    assert [box_along(trail, time).x for time in (0, 1, 2.5, 3, 9)] == [0, 0, 15, 20, 20]


def test_the_real_network_finds_the_red_jacket(review, networks, footage):
    key = add_scanned(review, footage / "everyday/ordinary/pets-crossing.mp4", [Span(45, 50)])
    [hit] = search(review, ByColour(ObjectKind.PERSON, ColourName.RED)).hits
    assert hit.recording == key and len(hit.trail) >= 4
