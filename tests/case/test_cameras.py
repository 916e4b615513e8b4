from pathlib import PurePosixPath, PureWindowsPath

import pytest

from affray.case.cameras import guess_camera, unused_name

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
    assert unused_name(bar, {"ch01"}) == "ch01 (bar)"
    assert unused_name(bar, {"ch01", "ch01 (bar)"}) == "ch01 (2)"
