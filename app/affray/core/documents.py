"""Typed values as JSON or MessagePack, and back. Reading checks each field and runs no code."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from affray.core.errors import AffrayError

T = TypeVar("T")


def to_json(value: object) -> str:
    """The same value always gives the same line of ASCII, so that it can be hashed."""
    return json.dumps(msgspec.to_builtins(value, enc_hook=_plain), sort_keys=True)


def from_json(text: str | bytes, kind: type[T], origin: Path) -> T:
    with _explained(origin):
        return msgspec.convert(json.loads(text), kind, dec_hook=_construct)


def pack(value: object) -> bytes:
    """For values that hold arrays."""
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack(packed: bytes, kind: type[T], origin: Path) -> T:
    with _explained(origin):
        return msgspec.msgpack.decode(packed, type=kind, dec_hook=_construct)


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        np.save(file := io.BytesIO(), value, allow_pickle=False)
        return file.getbuffer()
    return value.item() if isinstance(value, np.generic) else os.fspath(value)


def _construct(kind: type, value: Any) -> object:
    return np.load(io.BytesIO(value), allow_pickle=False) if kind is np.ndarray else kind(value)


@contextmanager
def _explained(origin: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, msgspec.DecodeError) as error:
        raise AffrayError(f"{origin} is damaged: {error}.") from error
