import os

import numpy as np

from affray.scan.cache import Cache

BLOCK = np.zeros(300_000, np.uint8)


def test_past_the_limit_what_was_unused_for_longest_goes(affray_home, monkeypatch):
    monkeypatch.setenv("AFFRAY_CACHE_MB", "1")
    cache = Cache()
    for key in "abc":
        cache.put(BLOCK, key)
    for file in (affray_home / "cache" / "scans").iterdir():
        os.utime(file, (1, 1))
    assert cache.get(np.ndarray, "a") is not None
    cache.put(BLOCK, "d")
    assert [key for key in "abcd" if cache.get(np.ndarray, key) is not None] == ["a", "d"]


def test_a_damaged_entry_is_a_miss(affray_home):
    Cache().put(BLOCK, "a")
    [file] = (affray_home / "cache" / "scans").iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"\1")
    assert Cache().get(np.ndarray, "a") is None
