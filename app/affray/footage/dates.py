"""Dates and times of day, in the ways that recorders write them into names."""

import re
from contextlib import suppress
from datetime import date, time
from typing import NamedTuple

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR = r"(?:19|20)\d\d"
_NAMED = (
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


# Each layout has three fields, and the orders in which they may stand.
_LONG_DATES = [
    (rf"({_YEAR}) [-_./]? (\d\d) [-_./]? (\d\d)", ["ymd"]),
    (rf"({_YEAR}) [-_./ ] (\d\d?) [-_./ ] (\d\d?) (?!\d)", ["ymd"]),
    (rf"({_YEAR}) [Y年년]\s? (\d\d?) [M月월]\s? (\d\d?) [D日일]", ["ymd"]),
    (rf"({_YEAR}) [-_. ]? ({_NAMED}) [-_. ]? (\d\d?)", ["ymd"]),
    (rf"(\d\d?) (?:st|nd|rd|th)? [-_. ]? ({_NAMED}) [-_., ]* ({_YEAR})", ["dmy"]),
    (rf"({_NAMED}) [-_. ]* (\d\d?) (?:st|nd|rd|th)? [-_., ]+ ({_YEAR})", ["mdy"]),
    (rf"(\d\d?) [-_./ ] (\d\d?) [-_./ ] ({_YEAR})", ["dmy", "mdy"]),
    (rf"(\d\d) (\d\d) ({_YEAR})", ["dmy", "mdy"]),
]
_SHORT_DATES = [
    (r"(\d\d) (\d\d) (\d\d)", ["ymd", "dmy", "mdy"]),
    (r"(\d\d?) [-_.] (\d\d?) [-_.] (\d\d) (?!\d)", ["ymd", "dmy", "mdy"]),
    (rf"(\d\d) [-_. ]? ({_NAMED}) [-_. ]? (\d\d) (?!\d)", ["ymd", "dmy"]),
]
_LAYOUTS = {
    short: [(_pattern(rf"(?<!\d)(?=({text}))"), orders) for text, orders in layouts]
    for short, layouts in [(False, _LONG_DATES), (True, _SHORT_DATES)]
}

_HALF = r"[ap]\.?m\.?(?![a-z])|午前|午後|上午|下午|오전|오후"
_AFTERNOON = ("p", "午後", "下午", "오후")
_TIMES = [
    r"(?P<hour>\d\d?) (?P<mark>[-_.: ]) (?P<minute>\d\d) (?P=mark) (?P<second>\d\d)",
    r"(?P<hour>\d\d) (?P<minute>\d\d) (?P<second>\d\d)",
    r"(?P<hour>\d\d?) [h時时시]\s? (?P<minute>\d\d) (?:min|[m分분])\s? (?P<second>\d\d) [s秒초]?",
    r"(?P<hour>\d\d?) (?P<inner>[ap]m) [-_.] (?P<minute>\d\d) [-_.] (?P<second>\d\d)",
    r"(?P<hour>\d\d?) [-_.:h] (?P<minute>\d\d) (?![-_.:]\d\d(?!\d))",
    r"(?P<hour>\d\d) (?P<minute>\d\d) (?!x\d|p(?!\.?m))",  # neither 1920x1080 nor 1440p
]
_FRACTION = r"(?: (?P<fraction>\.\d{3}(?:\d{3})?) | (?<=\d{6})\d{3} | (?<=s)\d{3}ms )? (?!\d)"
_CLOCKS = [
    _pattern(rf"(?:(?P<before>{_HALF})\s?)? {text} {_FRACTION} (?:[-_\s]?(?P<after>{_HALF}))?")
    for text in _TIMES
]

_ZONE = _pattern(
    r"""[-_\s]? \(? (?:UTC|GMT)
          (?: (?P<sign>[-+]) (?P<hours>\d\d?) (?:[:_.]?(?P<minutes>00|30|45))? )? (?![a-z\d]) \)?
        | Z (?![a-z\d])"""
)
_OFFSET = _pattern(
    r"""\s? (?P<sign>[-+]) (?P<hours>0\d|1[0-4]) (?:[-:_.]?(?P<minutes>00|30|45))?
        (?! \d | [-:_.]\d\d(?!\d) )"""
)


class WrittenDate(NamedTuple):
    start: int
    end: int
    readings: list[date]  # several where the order of its fields is in doubt


class WrittenTime(NamedTuple):
    start: int
    end: int
    reading: time | None  # None if it contradicts itself, as 21:30 AM does
    has_seconds: bool


def find_dates(text: str, *, short: bool = False) -> list[WrittenDate]:
    """From left to right. They may overlap. A `short` date has two digits for its year."""
    found = [
        WrittenDate(*match.span(1), readings)
        for layout, orders in _LAYOUTS[short]
        for match in layout.finditer(text)
        if (readings := _readings(match.groups()[1:], orders))
    ]
    return sorted(found, key=lambda it: it.start)


def time_at(text: str, place: int) -> WrittenTime | None:
    for clock in _CLOCKS:
        if match := clock.match(text, place):
            with suppress(ValueError):  # digits that only look like a time
                fields = match.groupdict()
                return WrittenTime(*match.span(), _time(fields), "second" in fields)
    return None


def offset_at(text: str, place: int, *, dash_is_sign: bool) -> tuple[int, int] | None:
    """The minutes by which a time is ahead of UTC, if the text says so here, and where that ends.

    A dash also comes before channels and counters, so it is a sign only before four digits.
    """
    match = _ZONE.match(text, place)
    if not match and (bare := _OFFSET.match(text, place)):
        match = bare if bare["sign"] == "+" or (dash_is_sign and bare["minutes"]) else None
    if not match or int(match["hours"] or 0) > 14:
        return None
    minutes = int(match["hours"] or 0) * 60 + int(match["minutes"] or 0)
    return -minutes if match["sign"] == "-" else minutes, match.end()


def _readings(fields: tuple[str, ...], orders: list[str]) -> list[date]:
    readings = []
    for order in orders:
        year, month, day = (fields[order.index(letter)] for letter in "ymd")
        number = int(month) if month.isdecimal() else _MONTHS.index(month[:3].casefold()) + 1
        if len(year) > 1:
            with suppress(ValueError):  # digits that only look like a date
                readings.append(date(int(year) + 2000 * (len(year) == 2), number, int(day)))
    return list(dict.fromkeys(readings))


def _time(fields: dict[str, str]) -> time | None:
    hour, fraction = int(fields["hour"]), float(fields["fraction"] or 0)
    written = time(hour, int(fields["minute"]), int(fields.get("second", 0)), round(fraction * 1e6))
    if not (half := fields["before"] or fields["after"] or fields.get("inner")):
        return written
    afternoon = half.lower().startswith(_AFTERNOON)
    if hour > 12 and not afternoon:
        return None
    return written.replace(hour=hour % 12 + 12 * afternoon)
