"""Writers for the wrappers that recorders use and FFmpeg cannot write."""

import struct
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime, timedelta
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from tests.videos import numbered, write_video

START = datetime(2026, 3, 14, 8, 0, 0)
CODECS = {"h264": "libx264", "hevc": "libx265"}


def write(path: Path, frames: int = 100, codec: str = "h264", **options) -> Path:
    """As `write_video`, with .dav, .hx and .xm as further suffixes."""
    wrap = {".dav": dav, ".hx": hx, ".xm": xiongmai}.get(path.suffix)
    bare = path.with_suffix(f".{codec}") if wrap else path
    write_video(bare, frames, codec=CODECS.get(codec, codec), **options)
    if wrap:
        path.write_bytes(wrap(bare, options.get("rate", 10)))
    return path


def camera(seed: int, first: int = 0) -> Callable[[int, tuple[int, int]], np.ndarray]:
    """Draws numbered frames, from `first` on, in front of a scene of that camera's own."""

    def draw(number: int, size: tuple[int, int]) -> np.ndarray:
        picture = numbered(first + number, size)
        blocks = np.random.default_rng(seed).integers(30, 190, (size[1] // 8, size[0] // 8))
        return np.where(picture == 110, np.kron(blocks, np.ones((8, 8))), picture).astype(np.uint8)

    return draw


def remux(source: Path, target: Path, change: Callable = lambda *_: None, lost=()) -> Path:
    """Copy the video, letting `change` alter each packet and the new stream. `lost` are rows."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        stream.time_base = Fraction(1, 90_000)
        for row, packet in enumerate(old.demux(video=0)):
            if packet.size and row not in lost:
                change(packet, stream)
                packet.stream = stream
                new.mux(packet)
    return target


def together(sources: list[Path], target, kind: str | None = None, **options: str):
    """One file with the tracks of each source."""
    with ExitStack() as stack:
        new = stack.enter_context(av.open(target, "w", kind, container_options=options))
        olds = [stack.enter_context(av.open(str(source))) for source in sources]
        tracks = [[new.add_stream_from_template(it) for it in old.streams] for old in olds]
        for old, streams in zip(olds, tracks, strict=True):
            for packet in old.demux():
                if packet.size:
                    packet.stream = streams[packet.stream.index]
                    new.mux(packet)
    return target


def dav(bare: Path, rate: int, clock: Callable[[float], float] = float, counter=float) -> bytes:
    """DHAV records. `clock` and `counter` turn a frame's time into what each of them reads."""
    return b"".join(dav_records(bare, rate, clock, counter))


def dav_records(bare: Path, rate: int, clock=float, counter=float, channel: int = 0) -> list[bytes]:
    records = []
    for number, (data, key) in enumerate(packets(bare)):
        extra = bytes([0x80, 0, 24, 18, 0x81, 0, 8 if bare.suffix == ".h264" else 12, rate])
        length = 24 + len(extra) + len(data) + 8
        millis = round(60_000 + counter(number / rate) * 1000) % 65_536
        fields = 0xFD if key else 0xFC, channel, number, length, _date(clock(number / rate)), millis
        header = struct.pack("<4sBxBxIIIHBx", b"DHAV", *fields, len(extra))
        records.append(header + extra + data + struct.pack("<4sI", b"dhav", length))
    return records


def xiongmai(bare: Path, rate: int, clock: Callable[[float], float] = float) -> bytes:
    records = []
    for number, (data, key) in enumerate(packets(bare)):
        fields = 2 if bare.suffix == ".h264" else 3, rate, 24, 18, _date(clock(number / rate))
        header = b"\xfc" + struct.pack("<BBBBI", *fields) if key else b"\xfd"
        records.append(b"\0\0\1" + header + struct.pack("<I", len(data)) + data)
    return b"".join(records)


def _date(seconds: float) -> int:
    at = START + timedelta(seconds=seconds)
    fields = zip(at.timetuple()[1:6], (22, 17, 12, 6, 0), strict=True)
    return (at.year - 2000) << 26 | sum(value << shift for value, shift in fields)


def hx(bare: Path, rate: int) -> bytes:
    """The HXVS or HXVT wrapper, with a counter that wraps and an empty trailing index."""
    records = [struct.pack("<4sII4x", b"HXVS" if bare.suffix == ".h264" else b"HXVT", 192, 144)]
    for number, (data, key) in enumerate(packets(bare)):
        millis = (2**32 - 3000 + round(number * 1000 / rate)) % 2**32
        records.append(struct.pack("<4sIII", b"HXVF", len(data), millis, 1 if key else 2) + data)
    return b"".join([*records, struct.pack("<4sI8x", b"HXFI", 200_000), bytes(200_000)])


def packets(bare: Path) -> list[tuple[bytes, bool]]:
    with av.open(str(bare)) as container:
        return [(bytes(each), each.is_keyframe) for each in container.demux(video=0) if each.size]
