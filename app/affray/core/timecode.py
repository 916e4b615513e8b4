"""Times as people type and read them."""

import re

from affray.core.errors import AffrayError

_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+\.?\d*|\.\d+)")


def parse_time(text: str) -> float:
    """Read seconds, `M:SS` or `H:MM:SS.mmm`."""
    if match := _TIME.fullmatch(text.strip()):
        hours, minutes, seconds = (float(part or 0) for part in match.groups())
        overflows = (match[2] and seconds >= 60) or (match[1] and minutes >= 60)
        if not overflows:
            return hours * 3600 + minutes * 60 + seconds
    raise AffrayError(f"'{text}' is not a time. Give seconds, such as 75.5, or H:MM:SS.mmm.")


def format_time(time: float, *, millis: bool = True) -> str:
    """Write `H:MM:SS.mmm`, or the whole seconds that have passed."""
    seconds, thousandths = divmod(round(abs(time) * 1000), 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    text = f"{'-' if time < 0 else ''}{hours}:{minutes:02}:{seconds:02}"
    return f"{text}.{thousandths:03}" if millis else text
