"""What the user has asked a watch to do. None of it is stored, since it holds passwords."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from affray.case.store import FOOTAGE
from affray.core.errors import AffrayError
from affray.footage.address import Address
from affray.footage.discover import may_be_footage
from affray.workflows.watch.outlets import AlertsFile, Outlet, Webhook

SETTLE_SECONDS = 5.0
_NAMED = re.compile(r"([^=:/@]+)=(\w+://.*)", re.DOTALL)


@dataclass(frozen=True)
class WatchPlan:
    case: Path
    sources: Sequence[Path | Address]
    record: Path | None = None  # where streams are recorded; by default inside the case
    alerts_file: Path | None = None
    webhook: Webhook | None = field(default=None, repr=False)
    settle: float = SETTLE_SECONDS  # for which a file must stay the same before it is taken
    keep_hours: float | None = None
    keep_gigabytes: float | None = None
    networks: bool = True

    def __post_init__(self) -> None:
        names = [it.name for it in self.cameras]
        if twice := [name for name in names if names.count(name) > 1]:
            raise AffrayError(f"Two cameras are called {twice[0]}. Name each, as in Gate=rtsp://…")
        if (self.keep_hours or self.keep_gigabytes) and not names:
            raise AffrayError(
                "A limit applies only to cameras: a folder's files are never deleted."
            )
        if (file := self.alerts_file) and not file.absolute().parent.is_dir():
            raise AffrayError(f"The folder of {file} does not exist.")
        if file and file.exists() and (not file.is_file() or may_be_footage(file)):
            raise AffrayError(f"{file} is not a text file, so alerts cannot be added to it.")

    @property
    def cameras(self) -> list[Address]:
        return [it for it in self.sources if isinstance(it, Address)]

    @property
    def folders(self) -> list[Path]:
        return [it for it in self.sources if isinstance(it, Path)]

    @property
    def outlets(self) -> list[Outlet]:
        file = AlertsFile(self.alerts_file) if self.alerts_file else None
        return [it for it in (file, self.webhook) if it]

    @property
    def recordings_folder(self) -> Path:
        return _absolute(self.record or self.case / FOOTAGE)


def parse_source(text: str, password: str = "") -> Path | Address:
    """A folder, an address, or `NAME=address`."""
    if named := _NAMED.fullmatch(text):
        return Address.parse(named[2], named[1], password)
    if text and os.path.isdir(text):  # noqa: PTH112 (Path.is_dir raises for a long name)
        return _absolute(Path(text))
    if re.search(r"@|://|=", text):  # even a mistyped address must not be repeated in a message
        return Address.parse(text, password=password)
    raise AffrayError(f"'{text}' is neither a folder nor an rtsp:// address.")


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (as `discover` does)
