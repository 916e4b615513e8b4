from pathlib import PurePosixPath

import pytest

from affray.footage.clock import clock_from_name


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("ch01_20190306074318.mp4", "2019-03-06 07:43:18"),
        ("Shop_ch3_main_20241001100001_20241001110001.mp4", "2024-10-01 10:00:01"),
        ("2025-01-10/001/dav/08/08.00.00-08.59.59[M][0@0][0].dav", "2025-01-10 08:00:00"),
        ("RecM02_20230515_071811_071835_x.mp4", "2023-05-15 07:18:11"),
        ("RecM02_DST20230515_071811_071835_x.mp4", "2023-05-15 07:18:11"),
        ("A231130_171422_171436.265", "2023-11-30 17:14:22"),
        ("2023-08-06_13-54-20-front.mp4", "2023-08-06 13:54:20"),
        ("2020-01-01/door 2023-03-26 02.30.00.mkv", "2023-03-26 02:30:00"),
    ],
)
def test_the_start_is_read_from_the_name(name, start):
    clock = clock_from_name(PurePosixPath("/evidence", name))
    assert (str(clock.start), clock.origin) == (start, "name")


@pytest.mark.parametrize(
    "name",
    [
        "clip.mp4",
        "ch01_20191306074318.mp4",
        "serial_920190306074318.mp4",
        "08.00.00-08.59.59[M][0@0][0].dav",
        "2025-01-10_09-00-00/clip.mp4",
    ],
)
def test_no_clock_is_made_up(name):
    assert clock_from_name(PurePosixPath("/evidence", name)) is None
