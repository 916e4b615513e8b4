"""Telling from files' paths which camera recorded each.

What changes from file to file is taken out of a path: dates, times and counters. Files are one
camera's only if all the rest is the same, so whatever is not understood keeps them apart.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from affray.footage.names import Stamp, date_folders, read_stamp

_EDGES = "-_.,@ "
_CHANNEL = re.compile(
    r"(?<![a-z])(?:ch|chn|chan|channel|cam|camera|ipc|kanal|canal)[-_ ]?\d{1,4}(?!\d)|^[AD]\d\d$",
    re.I,
)
_REOLINK = re.compile(r"Rec[MS][0-9A-F]{2}(?=_)")  # what follows is flags and a size
_MAIN_STREAM = re.compile(r"(?<=\d)[-_ ]main$", re.I)
_PER_FILE = re.compile(
    r"""\[[A-Z]\]\[\w*@\w*\]\[\d\]                    # Dahua's and Xiongmai's kind of event
      | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}   # a UUID
      | (?<![a-z])(?:part|seg|segment)[-_ ]?\d+
      | ^(?:[-_ ]+\d{3,}(?=$|[-_ ]|[A-Z]{1,2}$))+     # counters straight after the time
      | (?<=^_)[NEPM](?=[FRI]$)                       # a dashcam's mode, before its direction
    """,
    re.I | re.VERBOSE,
)
# Folders that a device fills one after another, with files that only have numbers.
_CARD_FOLDER = re.compile(r"datadir\d+|record\d{3}")
_RECORDERS_FOLDER = re.compile(
    r"dav|rec|record|images|mp4record|DCIM|(?:Recent|Saved|Sentry)Clips|20\d\d[-_.]?(?:0\d|1[0-2])",
    re.I,
)


class Guess(NamedTuple):
    origin: str  # the same for all files of one camera
    name: str
    site: str  # tells two recorders' `ch01` apart
    sure: bool  # whether a recorder numbered the channel or laid out the folders


def guess_camera(path: PurePath) -> Guess:
    return guess_cameras([path])[0]


def guess_cameras(paths: Sequence[PurePath]) -> list[Guess]:
    """If a path has neither a channel nor a date and time, the file gets its own camera."""
    stamps = list(zip(paths, map(read_stamp, paths), strict=True))
    # `09/09.30.00.mp4` is in an hour's folder, unless a file beside it is from another hour.
    not_hours = {
        path.parent
        for path, stamp in stamps
        if not (stamp and stamp.start and path.parent.name == f"{stamp.start:%H}")
    }
    return [_guess(path, stamp, path.parent not in not_hours) for path, stamp in stamps]


class CameraNames:
    """Gives out names that no other camera has."""

    def __init__(self, taken: Collection[str], coming: Iterable[Guess] = ()) -> None:
        self._taken = set(taken)
        self._sites = Counter(name for name, _ in {(it.name, it.site) for it in coming})
        self._copies = Counter[str]()

    def of(self, guess: Guess) -> str:
        shared = guess.name in self._taken or self._sites[guess.name] > 1
        placed = f"{guess.name} ({guess.site})"
        usable = shared and guess.site and placed not in self._taken
        return self.like(placed if usable else guess.name)

    def like(self, name: str) -> str:
        unused = name = name.encode(errors="replace").decode()  # a path need not be UTF-8
        while unused in self._taken:
            self._copies[name] += 1
            unused = f"{name} ({self._copies[name] + 1})"
        self._taken.add(unused)
        return unused


def _guess(path: PurePath, stamp: Stamp | None, in_hour_folder: bool) -> Guess:
    home = _home(path, stamp, in_hour_folder)
    if stamp:
        label = _label(stamp)
    elif _CHANNEL.search(path.stem):
        label = _PER_FILE.sub("", path.stem).strip(_EDGES)
    elif _CHANNEL.search(home.name) or _is_numbered_by_device(path):
        label = ""
    else:
        return Guess(str(path), path.stem, path.parent.name, sure=False)
    if not label and re.fullmatch(r"\d{1,3}", home.name):
        home, label = home.parent, f"ch{int(home.name)}"
    name = label or home.name or "Camera"
    site = home.name if label else home.parent.name
    sure = bool(_CHANNEL.search(name)) or (home != path.parent and not label)
    return Guess(str(home / label.casefold()), name, site, sure)


def _label(stamp: Stamp) -> str:
    if reolink := _REOLINK.match(stamp.before):
        return reolink[0]
    before = _MAIN_STREAM.sub("", stamp.before.strip(_EDGES))
    words = [before, _PER_FILE.sub("", stamp.after).strip(_EDGES)]
    return " ".join(filter(None, words))


def _home(path: PurePath, stamp: Stamp | None, in_hour_folder: bool) -> PurePath:
    """A file's folder, without those by which a recorder sorts one camera's files."""
    parts = path.parent.parts
    day = stamp and stamp.start and stamp.start.date()
    dated = [it for it in date_folders(path.parent) if not it.short or day in it.readings]
    sorting = {place for folder in dated for place in folder.places}
    if stamp and stamp.hour_place is not None:
        sorting.add(stamp.hour_place)
    if (dated and in_hour_folder) or (not stamp and _is_event_folder(path)):
        sorting.add(len(parts) - 1)
    kept = (
        part
        for place, part in enumerate(parts)
        if not (
            place in sorting or _CARD_FOLDER.fullmatch(part) or _RECORDERS_FOLDER.fullmatch(part)
        )
    )
    return type(path)(*kept)


def _is_numbered_by_device(path: PurePath) -> bool:
    on_card = _CARD_FOLDER.fullmatch(path.parent.name) and re.fullmatch(r"hiv\d+|\d+", path.stem)
    return bool(on_card) or _is_event_folder(path)


def _is_event_folder(path: PurePath) -> bool:
    """Such as `2026-03-14/100/100-video.mp4`: each event has a folder, and a file of its number."""
    number = path.parent.name
    dated = number.isdecimal() and date_folders(path.parent.parent)
    return bool(dated) and path.stem.startswith(f"{number}-video")
