"""The bytes of a file, as FFmpeg is allowed to see them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Self

from affray.footage import diagnosis
from affray.footage.identity import Identity

_BLOCK = 1 << 16


class Content:
    """A range of a file that hides its name, so that FFmpeg detects the format from content alone.

    FFmpeg would treat a read error as the end of the file, so the error is kept for `check`.
    """

    def __init__(self, path: Path, start: int = 0, stop: int | None = None) -> None:
        size = Identity.of(path).size
        if not path.is_file() or not size:
            raise diagnosis.empty(path)
        try:
            self._file = path.open("rb", buffering=0)
        except OSError as error:
            raise diagnosis.unreachable(path, error) from error
        self.size = max(min(size, stop or size) - start, 0)
        self.signature = b""  # what `read` gives in place of the first bytes
        self.watch: Callable[[int, bytes], None] | None = None  # told of each block that is read
        self.close = self._file.close
        self._path, self._start, self._position = path, start, 0
        self._failure: OSError | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, count: int) -> bytes:
        position = self._position
        block = self._read(position, count)
        self._position += len(block)
        if self.watch:
            self.watch(position, block)
        if position < len(self.signature):
            shown = self.signature[position : position + len(block)]
            return shown + block[len(shown) :]
        return block

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self.size)[whence]
        if position < 0:  # a damaged file can ask for that
            return -1
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def check(self) -> None:
        if self._failure:
            raise diagnosis.unreachable(self._path, self._failure)

    def at(self, position: int, count: int) -> bytes:
        """The true bytes at a place, without disturbing `read`."""
        block = self._read(position, count)
        self.check()
        return block

    def find(self, tag: bytes, start: int, stop: int | None = None) -> int:
        """The first place from `start` on, and before `stop`, at which a tag begins, or -1."""
        stop = self.size if stop is None else min(stop, self.size)
        for position in range(start, stop, _BLOCK):
            block = self.at(position, min(_BLOCK, stop - position) + len(tag) - 1)
            if (found := block.find(tag)) >= 0:
                return position + found
        return -1

    def blank_from(self, start: int) -> int:
        """Where the run of 0x00 or of 0xFF that ends the file begins. It looks back to `start`."""
        blank = b"\xff" if self.at(self.size - 1, 1) == b"\xff" else b"\0"
        for stop in range(self.size, start, -_BLOCK):
            first = max(stop - _BLOCK, start)
            if (block := self.at(first, stop - first)) != blank * len(block):
                return first + len(block.rstrip(blank))
        return start

    def _read(self, position: int, count: int) -> bytes:
        if not 0 <= position < self.size:
            return b""
        try:
            self._file.seek(self._start + position)
            return self._file.read(min(count, self.size - position))
        except OSError as error:
            self._failure = error
            return b""
