from datetime import datetime
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.case.cameras import CameraNames, guess_camera, guess_cameras
from affray.footage.clock import clock_from_name

LABELS = st.from_regex(r"(D|Aisle |cam|192\.0\.2\.)[0-9]{1,2}(_[0-9]{2})?", fullmatch=True)
YEARS = datetime(2000, 1, 1), datetime(2040, 1, 1)
LAYOUTS = [
    "{}_%Y%m%d%H%M%S",
    "{}_%Y_%m_%d_%H_%M_%S",
    "{} %Y-%m-%d %I.%M.%S %p",
    "{} - %d %b %Y %H.%M.%S",
    "%Y-%m-%d_%H-%M-%S_{}",
    "{}/%Y/%m/%d/%H-%M-%S",
    "%Y-%m-%d/%H/{}/%M.%S",
]

CAMERAS = {
    "ch01": ["a/ch01_20190306074318.mp4", "a/2019-03-07/ch01_20190307000000.mp4"],
    "ch02": ["a/ch02_20190306074318.mp4"],
    "Shop_ch3": [
        "a/Shop_ch3_main_20241001100001_20241001110001.mp4",
        "a/Shop_ch3_main_20241001110001_20241001120001.mp4",
    ],
    "ch1": [
        "a/2025-01-10/001/dav/08/08.00.00-08.59.59[M][0@0][0].dav",
        "a/2025-01-11/001/dav/09/09.00.00-09.59.59[R][0@0][0].dav",
    ],
    "ch2": ["a/2025-01-10/002/dav/08/08.00.00-08.59.59[M][0@0][0].dav"],
    "RecM02": ["a/RecM02_20230515_071811_071835_x.mp4", "a/RecM02_20230515_081811_081835_y.mp4"],
    "porch": [
        "porch/20231130/A231130_171422_171436.265",
        "porch/20231201/A231201_101010_101020.265",
    ],
    "front": ["a/2023-08-06_13-54-20-front.mp4", "a/2023-08-06_13-55-20-front.mp4"],
    "back": ["a/2023-08-06_13-54-20-back.mp4"],
    "Camera 4": ["a/Camera 4/part1.avi", "a/Camera 4/part2.avi"],
    "fight1": ["a/fight1.mp4"],
    "beach2": ["a/beach2.mp4"],
}


@pytest.mark.parametrize(("kind", "root"), [(PurePosixPath, "/"), (PureWindowsPath, "E:/")])
def test_files_group_by_camera(kind, root):
    guesses = {
        name: {guess_camera(kind(root, it)) for it in files} for name, files in CAMERAS.items()
    }
    assert {name: [it.name for it in found] for name, found in guesses.items()} == {
        name: [name] for name in CAMERAS
    }
    assert len({it.origin for found in guesses.values() for it in found}) == len(CAMERAS)


def test_two_recorders_with_the_same_channel_stay_apart():
    shop, bar = (
        guess_camera(PurePosixPath(f"/{it}/ch01_20190306074318.mp4")) for it in ("shop", "bar")
    )
    assert shop.origin != bar.origin
    assert CameraNames(["ch01"]).of(bar) == "ch01 (bar)"
    assert CameraNames(["ch01", "ch01 (bar)"]).of(bar) == "ch01 (2)"
    assert CameraNames([], [shop, bar]).of(shop) == "ch01 (shop)"


@given(LABELS, LABELS, st.sampled_from(LAYOUTS), st.datetimes(*YEARS), st.datetimes(*YEARS))
def test_a_label_alone_decides_the_camera_and_never_the_clock(one, other, layout, early, late):
    paths = [
        PurePosixPath("/evidence", start.strftime(layout).format(label) + ".mp4")
        for label, start in [(one, early), (one, late), (other, late)]
    ]
    first, second, third = (guess.origin for guess in guess_cameras(paths))
    assert first == second
    assert (second == third) == (one == other)
    assert clock_from_name(paths[0]).start == early.replace(microsecond=0)
