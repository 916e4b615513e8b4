"""A camera's address, held so that its password cannot be printed or stored by accident."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlsplit

from affray.core.errors import AffrayError

_CHANNEL = re.compile(
    r"(?<![a-z])(?:channel|chn|ch|camera|subtype|stream)=\d{1,4}(?![^&_./])", re.I
)
_ADVICE = (
    "Give one like rtsp://USER:PASSWORD@HOST:554/PATH. In a password, write / as %2F, ? as %3F, "
    "# as %23, [ as %5B and ] as %5D. After the host, write @ as %40."
)


@dataclass(frozen=True)
class Address:
    """Made only from what the user gives when starting a watch, and never from a stored value."""

    name: str
    url: str = field(repr=False)

    @classmethod
    def parse(cls, text: str, name: str = "", password: str = "") -> Self:
        """No error repeats the text. `password` is for a user who is named without one."""
        try:
            parts = urlsplit(text.strip())
            port = parts.port
        except ValueError:
            raise AffrayError(f"That is not a camera's address. {_ADVICE}") from None
        rest = f"{parts.path}?{parts.query}#{parts.fragment}"
        # An @ after the host means that part of a password has been taken for the host.
        if parts.scheme != "rtsp" or not parts.hostname or "@" in rest:
            raise AffrayError(f"That is not a camera's address. {_ADVICE}")
        if password and parts.username and not parts.password:
            host = parts.netloc.rpartition("@")[2]
            parts = parts._replace(netloc=f"{parts.username}:{quote(password, safe='')}@{host}")
        # Some cameras take the password as a setting in the path, so only channels are shown.
        path = "" if re.search("[=&:;]", parts.path) else parts.path.rstrip("/")
        place = f"{parts.hostname}:{port}{path}" if port else f"{parts.hostname}{path}"
        shown = " ".join([place, *_CHANNEL.findall(rest.replace("#", "&"))])
        return cls(name.strip() or shown, parts.geturl())
