"""What a file's name and folders say about when it was recorded, and what is left of them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from affray.footage.dates import WrittenDate, WrittenTime, find_dates, offset_at, time_at

_DEEPEST = 4  # folders from a date's folder down to the file
_BEFORE_TIME = re.compile(r"[-_., @]{0,3}(?:T|at |[-_ ])?", re.I)
_BEFORE_END = re.compile(r"[-_~ ]{1,3}(?:to[-_ ])?|")
_WORD = re.compile(r"(?<![^-_ \[(])(?=\w)")
_UNIX_TIME = re.compile(r"(?<![^\W_])(1[4-9]\d{8})(?:\.?(\d{3})(?:\d{3})?)?(?![^\W_])")
_MINUTE = re.compile(r"([0-5]\d)(?:[-_.]([0-5]\d))?$|(?:E\d)?([0-5]\d)M([0-5]\d)S\d*")
_HOUR_OF_FOLDER = re.compile(r"(?:[-_ T]?([01]\d|2[0-3])H?|[AP]M)?(?=/)")
_HOUR_FOLDER = re.compile(r"[01]\d|2[0-3]")
_YEAR_FIRST = re.compile(r"[A-Z]\d{6}_\d{6}_\d{6}(?!\d)")  # as on HXVS cameras' cards


class Stamp(NamedTuple):
    """The date and time in a file's path."""

    start: datetime | None  # as written; None if it is in doubt
    utc_offset: int | None  # in minutes, if the name states one
    before: str  # the rest of the name, without any time at which the recording ends
    after: str
    doubt: str | None = None
    hour_place: int | None = None  # among the path's parts, if only a folder gives the hour


class Folder(NamedTuple):
    """A folder, or nested folders such as `2026/03/14`, named after a date and nothing else."""

    places: range  # among the path's parts
    readings: list[date]
    hour: int | None
    short: bool  # its year has two digits, so it may be no date at all


def read_stamp(path: PurePath) -> Stamp | None:
    """The surest kinds are tried first. A time in a folder's name alone is often an export's."""
    stem, folders = path.stem, date_folders(path.parent)
    near = [it for it in folders if len(path.parts) - it.places.stop <= _DEEPEST]
    folder = near[-1] if near else None
    days = folder.readings if folder else []
    long, short = find_dates(stem), find_dates(stem, short=True)
    confirmed = [it for it in short if set(it.readings) & set(days)]

    def candidates() -> Iterator[Stamp | None]:
        yield _first_whole_stamp(stem, long, days)
        yield from (_date_and_time_apart(stem, it, days) for it in long)
        yield from (_date_then_time(stem, it, days, needs_seconds=True) for it in confirmed)
        if folder and not long:
            yield _minute_in_folder(path, folder) or _time_in_folder(stem, folder)
        yield _unix_time(stem)
        yield from (_date_then_time(stem, _likeliest(stem, it), [], True) for it in short)

    return next(filter(None, candidates()), None)


@lru_cache(256)
def date_folders(folder: PurePath) -> list[Folder]:
    text, found = "/".join(part.strip("\\/") for part in folder.parts) + "/", []
    long = find_dates(text)
    for written in [*long, *(_likeliest(text, it) for it in find_dates(text, short=True))]:
        hour = _HOUR_OF_FOLDER.match(text, written.end)
        whole = hour or ((rest := _time_after(text, written.end)) and text[rest.end] == "/")
        if whole and text[written.start - 1] == "/":
            first, last = (text.count("/", 0, edge) for edge in (written.start, written.end))
            known = int(hour[1]) if hour and hour[1] else None
            found.append(
                Folder(range(first, last + 1), written.readings, known, written not in long)
            )
    return sorted(found, key=lambda it: it.places.stop)


def _first_whole_stamp(stem: str, dates: list[WrittenDate], days: list[date]) -> Stamp | None:
    """In `D1_02_2026_03_14_…` two dates share a year. The right one leaves less unexplained."""
    found = [(it, stamp) for it in dates if (stamp := _date_then_time(stem, it, days))]
    rivals = [stamp for it, stamp in found if it.start < found[0][0].end]
    return min(reversed(rivals), key=lambda stamp: len(stamp.after), default=None)


def _date_then_time(
    stem: str, day: WrittenDate, days: list[date], needs_seconds: bool = False
) -> Stamp | None:
    written = _time_after(stem, day.end)
    if not written or (needs_seconds and not written.has_seconds):
        return None
    # A dash comes before a counter, not an offset, if it joins the other fields too.
    between = stem[day.end : written.start].upper()
    counts = between == "-" or (between != "T" and stem.startswith(("-00", "-01"), written.end))
    dash_is_sign = written.has_seconds and not counts
    offset, end = offset_at(stem, written.end, dash_is_sign=dash_is_sign) or (None, written.end)
    before = stem[: day.start] if not _YEAR_FIRST.match(stem) else ""
    stamp = Stamp(None, offset, before, _without_end(stem[end:]))
    return _settled(stamp, [it for it in day.readings if it in days] or day.readings, stem, written)


def _date_and_time_apart(stem: str, day: WrittenDate, days: list[date]) -> Stamp | None:
    """Such as `20260314_ch1_093000`, or `09-30-00 2026-03-14`."""
    rest = stem[: day.start] + stem[day.end :]
    written = _loose_time(rest)
    is_number = written and rest[written.start : written.end].isdecimal()
    if not written or stem[day.end : day.end + 1].isdecimal():
        return None
    if is_number and written.start < day.start:
        return None
    return _with_time(rest, written, [it for it in day.readings if it in days] or day.readings)


def _time_in_folder(stem: str, folder: Folder) -> Stamp | None:
    written = _loose_time(stem)
    return written and _with_time(stem, written, folder.readings)


def _minute_in_folder(path: PurePath, folder: Folder) -> Stamp | None:
    """Such as `20260314/09/30.mp4`: a folder gives the hour, and the name the rest."""
    below = range(folder.places.stop, len(path.parts) - 1)
    hours = {at: int(path.parts[at]) for at in below if _HOUR_FOLDER.fullmatch(path.parts[at])}
    hours = hours if folder.hour is None else {folder.places[-1]: folder.hour}
    if not (hours and (match := _MINUTE.match(path.stem))):
        return None
    stamp = Stamp(None, None, "", path.stem[match.end() :])
    if len(hours) > 1:
        return stamp._replace(doubt=_no_clock("more than one of its folders could be the hour"))
    [(place, hour)] = hours.items()
    stamp = stamp._replace(hour_place=place)
    reading = time(hour, int(match[1] or match[3]), int(match[2] or match[4] or 0))
    return _settled(stamp, folder.readings, path.stem, WrittenTime(0, 0, reading, True))


def _unix_time(stem: str) -> Stamp | None:
    if not (match := _UNIX_TIME.search(stem)):
        return None
    start = datetime.fromtimestamp(int(match[1]), UTC)
    start = start.replace(microsecond=1000 * int(match[2] or 0), tzinfo=None)
    return Stamp(start, 0, stem[: match.start()], _UNIX_TIME.sub("", stem[match.end() :]))


def _likeliest(stem: str, day: WrittenDate) -> WrittenDate:
    """Six digits in a row start with the year, unless another order gives a later, past date."""
    digits, first = stem[day.start : day.end], day.readings[0]
    if digits != f"{first:%y%m%d}":
        return day
    rivals = [it for it in day.readings if it != first and it <= date.today()]
    sure = _YEAR_FIRST.match(stem) or all(it < first for it in rivals)
    too_late = bool(rivals) and first.year > date.today().year + 1
    return day._replace(readings=[first]) if sure and not too_late else day


def _time_after(text: str, place: int) -> WrittenTime | None:
    gap = _BEFORE_TIME.match(text, place)
    return time_at(text, gap.end()) if gap else None


def _loose_time(text: str) -> WrittenTime | None:
    """With no date beside it, only hours, minutes and seconds together are taken for a time."""
    times = (time_at(text, word.start()) for word in _WORD.finditer(text))
    return next((it for it in times if it and it.has_seconds), None)


def _with_time(text: str, written: WrittenTime, days: list[date]) -> Stamp:
    offset, end = offset_at(text, written.end, dash_is_sign=False) or (None, written.end)
    after = _without_end(text[end:])
    stamp = Stamp(None, offset, text[: written.start], after)
    if text.startswith("000", written.start) and after == text[end:]:
        return stamp._replace(doubt=_may_count(text, written))
    return _settled(stamp, days, text, written)


def _without_end(text: str) -> str:
    """Many names go on to say when the recording ends."""
    gap = _BEFORE_END.match(text)
    place = gap.end() if gap else 0
    days = [*find_dates(text), *find_dates(text, short=True)]
    times = [*(_time_after(text, it.end) for it in days if it.start == place), time_at(text, place)]
    for written in filter(None, times):
        if written.has_seconds or written.start > place:
            _, end = offset_at(text, written.end, dash_is_sign=True) or (None, written.end)
            return text[end:]
    return text


def _settled(stamp: Stamp, days: list[date], text: str, written: WrittenTime) -> Stamp:
    if len(days) > 1:
        dates = " or ".join(f"{it.day} {it:%B %Y}" for it in sorted(days))
        return stamp._replace(doubt=_no_clock(f"its date is ambiguous, and could be {dates}"))
    if written.reading is None:
        shown = text[written.start : written.end]
        return stamp._replace(doubt=_no_clock(f"'{shown}' is not a time of day"))
    if re.fullmatch(r"[-_ ]00\d\d", text[written.start - 1 : written.end]):
        return stamp._replace(doubt=_may_count(text, written))
    return stamp._replace(start=datetime.combine(days[0], written.reading))


def _may_count(text: str, written: WrittenTime) -> str:
    return _no_clock(f"'{text[written.start : written.end]}' could be a time or a counter")


def _no_clock(reason: str) -> str:
    return (
        f"No clock is taken from the file's name: {reason}. "
        "If the picture shows a clock, enter that."
    )
