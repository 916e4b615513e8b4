"""Writers for the wrappers that recorders use and FFmpeg cannot write."""

import struct
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import av

from tests.videos import write_video

START = datetime(2026, 3, 14, 8, 0, 0)
CODECS = {"h264": "libx264", "hevc": "libx265"}


def write(path: Path, frames: int = 100, codec: str = "h264", **options) -> Path:
    """As `write_video`, with .dav and .hx as further suffixes."""
    wrap = {".dav": dav, ".hx": hx}.get(path.suffix)
    bare = path.with_suffix(f".{codec}") if wrap else path
    write_video(bare, frames, codec=CODECS.get(codec, codec), **options)
    if wrap:
        path.write_bytes(wrap(bare, options.get("rate", 10)))
    return path


def dav(bare: Path, rate: int, clock: Callable[[float], float] = float, counter=float) -> bytes:
    """DHAV records. `clock` and `counter` turn a frame's time into what each of them reads."""
    records = []
    for number, (data, key) in enumerate(_packets(bare)):
        at = START + timedelta(seconds=clock(number / rate))
        fields = zip(at.timetuple()[1:6], (22, 17, 12, 6, 0), strict=True)
        date = (at.year - 2000) << 26 | sum(value << shift for value, shift in fields)
        extra = bytes([0x80, 0, 24, 18, 0x81, 0, 8 if bare.suffix == ".h264" else 12, rate])
        length = 24 + len(extra) + len(data) + 8
        millis = round(60_000 + counter(number / rate) * 1000) % 65_536
        kind = 0xFD if key else 0xFC
        header = struct.pack(
            "<4sB3xIIIHBx", b"DHAV", kind, number, length, date, millis, len(extra)
        )
        records.append(header + extra + data + struct.pack("<4sI", b"dhav", length))
    return b"".join(records)


def hx(bare: Path, rate: int) -> bytes:
    """The HXVS or HXVT wrapper, with a counter that wraps and an empty trailing index."""
    records = [struct.pack("<4sII4x", b"HXVS" if bare.suffix == ".h264" else b"HXVT", 192, 144)]
    for number, (data, key) in enumerate(_packets(bare)):
        millis = (2**32 - 3000 + round(number * 1000 / rate)) % 2**32
        records.append(struct.pack("<4sIII", b"HXVF", len(data), millis, 1 if key else 2) + data)
    return b"".join([*records, struct.pack("<4sI8x", b"HXFI", 200_000), bytes(200_000)])


def _packets(bare: Path) -> list[tuple[bytes, bool]]:
    with av.open(str(bare)) as container:
        return [(bytes(each), each.is_keyframe) for each in container.demux(video=0) if each.size]
