"""Made-up paths in the patterns of real devices. `camera` says only which rows belong together."""

import csv
from collections import defaultdict
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from affray.case.cameras import guess_cameras
from affray.cli.scan_output import recorded_at
from affray.footage.clock import clock_from_name

DEVICES = defaultdict(list)
with Path(__file__).with_name("device-names.csv").open(encoding="utf-8", newline="") as file:
    for row in csv.DictReader(file):
        DEVICES[row["device"]].append(row)


@pytest.mark.parametrize("root", [PurePosixPath("/evidence"), PureWindowsPath("E:/")], ids=str)
@pytest.mark.parametrize("device", DEVICES)
def test_a_devices_paths_give_its_cameras_and_clocks(device, root):
    rows = DEVICES[device]
    paths = [root / row["path"] for row in rows]
    origins, cameras = [it.origin for it in guess_cameras(paths)], [row["camera"] for row in rows]
    assert list(map(origins.index, origins)) == list(map(cameras.index, cameras))
    starts = [recorded_at(clock) if (clock := clock_from_name(path)) else "" for path in paths]
    assert starts == [row["recorded_at"] for row in rows]
