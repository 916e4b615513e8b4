"""Typed values as JSON or MessagePack, and back. Reading checks each field and runs no code."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from affray.core.errors import AffrayError, NewerFormat

T = TypeVar("T")


def to_json(value: object) -> str:
    """The same value always gives the same line of ASCII, so that it can be hashed."""
    return json.dumps(msgspec.to_builtins(value, enc_hook=_plain), sort_keys=True)


def from_json(text: str | bytes, kind: type[T], origin: Path) -> T:
    with _explained(origin):
        return msgspec.convert(json.loads(text), kind, dec_hook=_construct)


def from_versioned_json(
    text: bytes, kind: type[T], origin: Path, upgrades: Sequence[Callable[[dict], dict]] = ()
) -> T:
    """For a file with a `format` number. The first upgrade takes format 1 to 2, and so on."""
    with _explained(origin):
        document = msgspec.convert(json.loads(text), dict)
        version = msgspec.convert(document.get("format"), Annotated[int, msgspec.Meta(ge=1)])
        if version > len(upgrades) + 1:
            raise NewerFormat(origin)
        for upgrade in upgrades[version - 1 :]:
            document = upgrade(document)
        return msgspec.convert(document | {"format": len(upgrades) + 1}, kind, dec_hook=_construct)


def pack(value: object) -> bytes:
    """For values that hold arrays."""
    return msgspec.msgpack.encode(value, enc_hook=_packable)


def unpack(packed: bytes, kind: type[T], origin: Path) -> T:
    with _explained(origin):
        return msgspec.msgpack.decode(packed, type=kind, dec_hook=_construct)


def _packable(value: Any) -> object:
    """MessagePack's text is UTF-8, which a file's name need not be."""
    return os.fsencode(value) if isinstance(value, os.PathLike) else _plain(value)


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return dtype_to_descr(value.dtype), value.shape, value.tobytes()
    if isinstance(value, range):
        return value.start, value.stop
    return value.item() if isinstance(value, np.generic) else os.fspath(value)


def _construct(kind: type, value: Any) -> object:
    if kind is np.ndarray:
        description, shape, content = value
        return np.frombuffer(bytearray(content), descr_to_dtype(description)).reshape(shape)
    if kind is range:
        return range(*value)
    return kind(os.fsdecode(value) if isinstance(value, bytes) else value)


@contextmanager
def _explained(origin: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, msgspec.DecodeError) as error:
        raise AffrayError(f"{origin} is damaged: {error}.") from error
