"""Noticing that a file has changed."""

from pathlib import Path
from typing import NamedTuple, Self

from affray.core.errors import AffrayError
from affray.footage import diagnosis


class Identity(NamedTuple):
    """Enough to notice that a file has changed, without reading it."""

    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> Self:
        try:
            status = path.stat()
        except OSError as error:
            raise diagnosis.unreachable(path, error) from error
        return cls(status.st_size, status.st_mtime_ns)

    def confirm(self, path: Path) -> None:
        if self.of(path) != self:
            raise AffrayError(
                f"{path.name} changed while it was being read. "
                "If it is still being copied or recorded, wait for that to end and scan it again."
            )
