"""Where exports go: never over footage, and never half-written under their final name."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from affray.core.errors import AffrayError
from affray.core.files import writing


@dataclass(frozen=True)
class Destination:
    path: Path
    overwrite: bool = False

    def check(self, suffixes: Iterable[str], sources: Iterable[Path]) -> None:
        """Refuse a bad destination before any work is done.

        A file in `sources` is never overwritten, even with `overwrite`.
        """
        if self.path.is_dir():
            raise AffrayError(f"{self.path} is a folder. Give a file's name.")
        if self.path.exists() and any(s.exists() and s.samefile(self.path) for s in sources):
            raise AffrayError(f"{self.path} is source footage, which is never overwritten.")
        if self.path.suffix.lower() not in suffixes:
            raise AffrayError(f"The name {self.path.name} must end in {' or '.join(suffixes)}.")
        self._refuse_if_taken()

    @contextmanager
    def file(self) -> Iterator[Path]:
        """Yield a scratch path, which is renamed to the destination if the block succeeds."""
        with _reporting_errors(self.path), writing(self.path) as scratch:
            yield scratch
            self._refuse_if_taken()  # another export may have finished meanwhile

    def _refuse_if_taken(self) -> None:
        if self.path.exists() and not self.overwrite:
            raise AffrayError(f"{self.path} exists. Choose another name, or ask to overwrite it.")


def check_folder(path: Path) -> None:
    """A package is never overwritten, nor mixed with other files."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise AffrayError(f"{path} exists and is not an empty folder. Choose another name.")


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder, which is renamed to `path` if the block succeeds."""
    path = path.resolve()
    check_folder(path)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.unfinished")
    try:
        with _reporting_errors(path):
            scratch.mkdir()
            yield scratch
            check_folder(path)
            if path.exists():
                path.rmdir()  # Windows will not rename onto an empty folder
            scratch.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _reporting_errors(path: Path) -> Iterator[None]:
    """Report an error such as a full disk with the export's path, not the scratch file's."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise AffrayError(f"{path} was not written: {error.strerror or error}.") from error
