"""Telling from a file's path which camera recorded it."""

import re
from collections.abc import Collection
from pathlib import PurePath
from typing import NamedTuple

from affray.footage.clock import clock_from_name

_CHANNEL = re.compile(r"(?<![a-z])(?:ch|chn|channel|cam|camera|recm|recs)[-_ ]?\d{1,3}(?!\d)", re.I)
_STAMP = re.compile(r"\[.*?\]|^[A-Z](?=\d{6}_)|\d[\d\-_.:hmT ]{4,}\d")
_SORTING_FOLDER = re.compile(
    r"[\d\-_. ]+|dav|record|images", re.I
)  # folders that recorders sort into
_DAHUA_CHANNEL = re.compile(r"/\d{4}-\d\d-\d\d/(\d{3})/dav/")


class Guess(NamedTuple):
    origin: str  # the same for all files of one camera
    name: str
    site: str  # tells two recorders' `ch01` apart


def guess_camera(path: PurePath) -> Guess:
    """If the path has neither a channel nor a date and time, the file gets its own camera."""
    home = next((up for up in path.parents if not _SORTING_FOLDER.fullmatch(up.name)), path.parent)
    if channel := _CHANNEL.search(path.stem):
        name = _without_stamps(path.stem[: channel.end()])
    elif dahua := _DAHUA_CHANNEL.search(path.as_posix()):
        name = f"ch{int(dahua[1])}"
    elif clock_from_name(path) or _CHANNEL.search(home.name):
        name = _without_stamps(path.stem) if clock_from_name(path) else ""
    else:
        return Guess(str(path), path.stem, path.parent.name)
    site = home.name if name else home.parent.name
    return Guess(str(home / name.casefold()), name or home.name or "Camera", site)


def unused_name(guess: Guess, taken: Collection[str]) -> str:
    name, copy = guess.name, 1
    if name in taken and guess.site:
        name = f"{guess.name} ({guess.site})"
    while name in taken:
        name = f"{guess.name} ({(copy := copy + 1)})"
    return name


def _without_stamps(stem: str) -> str:
    """A name without its dates and times."""
    if channel := _CHANNEL.search(stem):
        return _STAMP.sub("", stem[: channel.start()]).lstrip("-_. ") + channel[0]
    return _STAMP.sub("", stem).strip("-_. ")
