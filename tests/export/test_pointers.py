"""Pointers and treatments show what they should, and nothing that a box hides."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.case.identification import PointerKind
from affray.core.errors import AffrayError
from affray.core.geometry import Box
from affray.core.span import Span
from affray.core.treatment import Tone, Treatment
from affray.export import gate
from affray.export.clips import plan_clip
from affray.export.exhibit import PLAIN, Style
from affray.export.following import follow_person
from affray.export.pointers import PALETTE, Pointer, draw_pointers
from affray.export.redaction import Mask
from affray.export.reel import Reel
from affray.export.tracking import track
from affray.workflows import redacting
from affray.workflows.exporting import case_exhibit
from tests.export.faces import face_at, point_at_face, scene, shows_face
from tests.export.playing import play
from tests.videos import write_video

WHOLE = Box(0, 0, 192, 144)


@pytest.fixture
def key(review, tmp_path):
    [key] = review.add([write_video(tmp_path / "face.mp4", 40, draw=scene)]).recordings.values()
    return key


def yellow(picture):
    return np.abs(picture.astype(int) - PALETTE[0]).sum(axis=-1) < 90


def test_a_pointer_follows_its_subject_and_only_on_its_frames(review, key, tmp_path):
    point_at_face(review, key, PointerKind.CIRCLE, range(10, 30))
    for pointers in (True, False):
        exhibit = case_exhibit(review, key, pointers=pointers)
        plan_clip([exhibit.during(Span(0, 4))], PLAIN).write(tmp_path / "a.mp4")
        pictures = play(tmp_path / "a.mp4").pictures
        marked = [number for number, it in enumerate(pictures) if yellow(it).any()]
        assert marked == list(range(10, 30)) * pointers
        for number in marked:
            assert abs(yellow(pictures[number]).nonzero()[1].mean() - face_at(number).x - 12) < 4


@pytest.mark.parametrize("kind", PointerKind)
def test_no_pointer_or_treatment_uncovers_a_box(review, key, kind):
    point_at_face(review, key, kind, range(40))
    treatment = Treatment(Box(25, 50, 40, 40), Tone(80, 40), 5, smooth=True)

    def views():
        [frame] = gate.frames([case_exhibit(review, key, pointers=True).still(10, treatment)])
        return frame.still(), frame.rgb((192, 144)), frame.rgb((96, 72))

    assert all(map(shows_face, views()))
    redacting.clear(review, case_exhibit(review, key).still(10), [face_at(10)])
    assert not any(map(shows_face, views()))


def test_a_magnifier_shows_its_subject_larger():
    pointer = Pointer(PointerKind.MAGNIFIER, Mask({0: face_at(0)}, range(1)))
    red = draw_pointers(scene(0), [pointer], 0, WHOLE).astype(int)
    assert (red[..., 0] - red[..., 1] > 40).sum() > 3 * 24 * 24
    assert np.array_equal(red[54:72, 14:32], scene(0)[54:72, 14:32])


def test_a_spotlight_leaves_its_subject_as_recorded():
    pointer = Pointer(PointerKind.SPOTLIGHT, Mask({0: face_at(0)}, range(1)))
    lit = draw_pointers(scene(0), [pointer], 0, WHOLE)
    assert np.array_equal(lit[54:72, 14:32], scene(0)[54:72, 14:32])
    assert lit[100, 100, 0] < 45


def test_someone_at_the_rim_of_a_crop_is_not_labelled_in_it():
    pointer = Pointer(PointerKind.LABEL, Mask({0: Box(0, 0, 24, 60)}, range(1)), "Male 1")
    grey = np.full((80, 80, 3), 110, np.uint8)
    assert np.array_equal(draw_pointers(grey, [pointer], 0, Box(20, 0, 40, 40)), grey)
    assert not np.array_equal(draw_pointers(grey, [pointer], 0, Box(4, 0, 16, 16)), grey)


sides = st.integers(1, 300)
boxes = st.builds(Box, st.integers(-60, 190), st.integers(-60, 140), sides, sides)


@given(st.lists(st.tuples(st.sampled_from(PointerKind), boxes), max_size=6), sides, sides)
def test_pointers_can_be_drawn_anywhere_on_any_picture(drawn, width, height):
    pointers = [Pointer(kind, Mask({0: box}, range(1)), "#[Male 1] " * 4) for kind, box in drawn]
    picture = np.full((height, width, 3), 110, np.uint8)
    assert draw_pointers(picture, pointers, 0, WHOLE).shape == picture.shape
    assert (picture == 110).all()


@pytest.mark.parametrize("way", [1, -1])
def test_following_stops_where_someone_else_takes_over(review, tmp_path, way):
    def draw(number, size):
        picture, y = scene(number), face_at(number).y
        if abs(number - 30) > 27:  # the middle of the box is all that the tracker checks
            picture[y - 12 : y - 5], picture[y + 29 : y + 36] = 0, 255
        return picture

    [key] = review.add([write_video(tmp_path / "a.mp4", 61, draw=draw)]).recordings.values()
    reel = Reel([case_exhibit(review, key).during(Span(0, 6.1))], review.board)
    box = Box(59, 54, 48, 48)
    positions = range(30, 30 + 31 * way, way)
    assert len(dict(track(reel, box, positions))) == 31
    assert list(dict(follow_person(reel, box, positions))) == list(positions[:28])


def test_a_copy_of_packets_takes_no_pointers(review, key):
    point_at_face(review, key, PointerKind.ARROW, range(40))
    with pytest.raises(AffrayError, match="Pointers cannot"):
        plan_clip([case_exhibit(review, key, pointers=True).at(1)], Style(original=True))
