"""Where alerts are sent: a file of JSON lines, and a webhook."""

import base64
import json
import os
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote, unquote, urlsplit

from affray.case.alerts import Alert
from affray.core.errors import AffrayError

Document = dict[str, Any]

_TIMEOUT = 5.0


class Rejected(AffrayError):
    """The outlet works, but did not accept this alert."""


class Outlet(Protocol):
    kind: str  # as in `Alert.owed`

    def send(self, document: Document) -> None:
        """Returns once the alert is safely there. Raises `AffrayError` otherwise."""


def as_document(alert: Alert, case: Path) -> Document:
    seen, picture = alert.sighting, alert.picture(case)
    return {
        "schema": 1,
        "id": alert.id,
        "kind": alert.kind,
        "camera": alert.camera or None,
        "raised_at": alert.at.isoformat(timespec="milliseconds"),
        "message": alert.message,
        "path": seen and str(seen.path),
        "start": seen and round(seen.span.start, 3),
        "end": seen and round(seen.span.end, 3),
        "clock": seen and seen.clock and seen.clock.isoformat(timespec="milliseconds"),
        "score": seen and seen.score and round(seen.score, 4),
        "box": seen and seen.box,
        "picture": picture and str(picture),
    }


class AlertsFile:
    kind = "file"

    def __init__(self, path: Path) -> None:
        self._path = path

    def send(self, document: Document) -> None:
        """A kill may have come after the line was written, or halfway through it."""
        line = json.dumps(document).encode() + b"\n"
        try:
            with self._path.open("a+b") as file:
                file.seek(0)
                last, key = b"\n", f'"id": "{document["id"]}"'.encode()
                for last in file:
                    if key in last and last.endswith(b"\n"):
                        return
                if line.startswith(last):
                    file.write(line[len(last) :])
                else:
                    file.write(line if last.endswith(b"\n") else b"\n" + line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise AffrayError(f"{self._path} cannot be written: {error.strerror}.") from error


class Webhook:
    """It follows no redirect, so an alert goes only where the user said."""

    kind = "webhook"

    def __init__(self, url: str) -> None:
        """No message repeats the address, which may hold a token."""
        try:
            self._url = parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise AffrayError("A webhook's address must be like https://HOST/PATH.")

    def send(self, document: Document) -> None:
        url = self._url
        headers = {"Content-Type": "application/json", "Idempotency-Key": document["id"]}
        if url.username:
            login = unquote(f"{url.username}:{url.password or ''}").encode()
            headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"
        target = quote((url.path or "/") + f"?{url.query}" * bool(url.query), "%/?&=:@+,;!$'()*")
        connect = HTTPSConnection if url.scheme == "https" else HTTPConnection
        try:
            with closing(connect(url.netloc.rpartition("@")[2], timeout=_TIMEOUT)) as connection:
                connection.request("POST", target, json.dumps(document).encode(), headers)
                status = connection.getresponse().status
        except (OSError, HTTPException, UnicodeError) as error:
            why = getattr(error, "strerror", None) or "it gave no answer"
            raise AffrayError(f"The webhook cannot be reached: {why}.") from None
        if not 200 <= status < 300:
            raise Rejected(f"The webhook answered with status {status}.")
