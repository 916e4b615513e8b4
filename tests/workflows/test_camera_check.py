import pytest

from affray.workflows.camera_check import check_cameras
from tests.cases import Motion, add


@pytest.fixture
def put(review, minute):
    """Adds a minute of footage for each name, which shows the scene of that number."""
    return lambda scenes: [
        add(review, minute(f"{name}.mp4"), Motion(5, 15, 0.2), camera=scene)
        for name, scene in scenes.items()
    ]


def checked(review, keys):
    check_cameras(review)
    return [review.refresh().sources[key].camera.name for key in keys]


@pytest.mark.parametrize(
    ("scenes", "cameras"),
    [
        ({"VID_20260314_093000": 1, "VID_20260314_093020": 1}, ["VID", "VID (2)"]),
        ({"VID_20260314_093000": 1, "VID_20260314_093055": 1}, ["VID", "VID"]),
        ({"VID_20260314_093000": 1, "VID_20260314_093100": 2}, ["VID", "VID"]),
        (
            {"VID_20260314_093000": 1, "VID_20260314_100000": 2, "VID_20260314_110000": 1},
            ["VID", "VID (2)", "VID"],
        ),
        ({"ch1_20260314_093000": 1, "ch1_20260314_230000": 2}, ["ch1", "ch1"]),
        ({"ch1_20260314_093000": 1, "ch1_20260314_093020": 1}, ["ch1", "ch1"]),
        ({"ch1_20260314_093000": 1, "ch1_20260314_093020": 2}, ["ch1", "ch1 (2)"]),
        (
            {f"a_20260314_{end}": 1 for end in ["093000_101", "093000_201", "094000_201"]},
            ["a", "a (2)", "a (2)"],
        ),
    ],
    ids=[
        *("same time", "pre-roll", "sequel", "other view", "a channel at night"),
        *("exported twice", "two recorders", "channels like counters"),
    ],
)
def test_time_and_view_tell_cameras_apart(review, put, scenes, cameras):
    keys = put(scenes)
    assert checked(review, keys) == cameras
    revision = review.case.records.revision
    assert checked(review, keys) == cameras
    assert review.case.records.revision == revision


def test_later_footage_joins_the_camera_whose_view_it_has(review, put):
    checked(review, put({"VID_20260314_093000": 1, "VID_20260314_093020": 2}))
    assert checked(review, put({"VID_20260314_120000": 2})) == ["VID (2)"]


def test_what_the_reviewer_has_set_stays(review, put):
    moved = put({"VID_20260314_093000": 1, "VID_20260314_093020": 2})
    corrected = put({"MOV_20260314_093000": 1, "MOV_20260314_093020": 2})
    review.settings.move(moved, "VID")
    review.settings.set_clock(review.case.recording(corrected[0]).camera, 30.0, None)
    assert checked(review, moved + corrected) == ["VID", "VID", "MOV", "MOV"]
