"""Times and ratios as people type and read them."""

import math
import re

from affray.core.errors import AffrayError

LONGEST = 1000 * 365 * 86_400.0  # seconds: more than any recording, or any clock's error

_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_COLONS = re.compile(rf"(?:(?:(\d+):)?(\d+):)?{_NUMBER}")
_UNITS = re.compile(
    rf"(?=[\d.])(?:{_NUMBER} ?h ?)?(?:{_NUMBER} ?m(?:in)? ?)?(?:{_NUMBER} ?(?:s|sec)?)?", re.I
)
_RATIO = re.compile(rf"{_NUMBER}(?: ?[:/x×] ?{_NUMBER})?", re.I)


def parse_time(text: str) -> float:
    """Read seconds, `M:SS`, `H:MM:SS.mmm` or `1h2m3.5s`."""
    text = text.strip()
    if match := _COLONS.fullmatch(text) or _UNITS.fullmatch(text):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        overflows = (match[2] and seconds >= 60) or (match[1] and minutes >= 60)
        if (time := hours * 3600 + minutes * 60 + seconds) > LONGEST:
            raise AffrayError(f"{_quoted(text)} is too long a time.")
        unit_left_out = match[1] and not match[2] and text[-1].isdigit()  # as in 1h30
        if not (overflows or unit_left_out):
            return time
    raise AffrayError(f"{_quoted(text)} is not a time. Give one like 75.5, 0:01:15.5 or 1m15s.")


def parse_shape(text: str) -> float:
    return _ratio(text, "a shape. Give one like 16:9, 16x9 or 1.78")


def parse_rate(text: str) -> float:
    return _ratio(
        text.lower().removesuffix("fps"), "a frame rate. Give one like 12.5 or 30000/1001"
    )


def format_time(time: float, *, millis: bool = True) -> str:
    """Write `H:MM:SS.mmm`, or the whole seconds that have passed."""
    seconds, thousandths = divmod(round(abs(time) * 1000), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    text = f"{'-' if time < 0 else ''}{hours}:{minutes:02}:{seconds:02}"
    return f"{text}.{thousandths:03}" if millis else text


def _ratio(text: str, wanted: str) -> float:
    match = _RATIO.fullmatch(text.strip())
    below = float(match[2] or 1) if match else 0.0
    if match and below and math.isfinite(ratio := float(match[1]) / below):
        return ratio
    raise AffrayError(f"{_quoted(text)} is not {wanted}.")


def _quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 40 else f"'{text[:30]}…'"
