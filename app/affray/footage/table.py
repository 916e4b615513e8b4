"""One pass over a file, with no decoding, that notes every video packet."""

import struct
import zlib
from dataclasses import dataclass

import av
import numpy as np

from affray.core.progress import Progress
from affray.footage import diagnosis
from affray.footage.demuxer import BARE, Demuxer
from affray.footage.units import Units

MAX_FRAMES = 10_000_000  # over four days at 25 frames a second
UNKNOWN = np.iinfo(np.int64).min

ROW = np.dtype(
    [
        ("position", "<i8"),  # in the file; -1 if the packet shares its place with another
        ("stamp", "<i8"),  # the file's own timestamp
        ("size", "<u4"),
        ("filler", "<u4"),  # how much of it only pads out a constant bit rate
        ("crc", "<u4"),  # with the position, this tells where a seek has landed
        ("number", "<i4"),  # of the frame that it holds; -1 if that is never shown
        ("key", "?"),
        ("doubtful", "?"),  # it looks damaged, which only decoding can settle
    ]
)
_NOTE = np.dtype([*ROW.descr, ("hidden", "?"), ("broken", "?"), ("others", "<u4")])
_pack = struct.Struct("<qqIIIi????I").pack
_AVI_CHUNK_HEADER = 8


@dataclass(frozen=True)
class Table:
    """The video packets, in decoding order."""

    rows: np.ndarray  # ROW
    hidden: np.ndarray  # an edit list leaves it out
    broken: np.ndarray  # it certainly cannot be decoded
    others: np.ndarray  # the bytes of other streams since the packet before it
    end: float  # of the stream that ends last, in seconds
    unread: int  # the bytes after the last packet of any stream
    has_sound: bool


def read_table(demuxer: Demuxer, progress: Progress) -> Table:
    units = Units(demuxer.video.codec_context)
    notes = bytearray()
    last: dict[int, av.Packet] = {}
    others = reached = 0
    for count, packet in enumerate(demuxer.packets()):
        reached = (reached if packet.pos is None else packet.pos) + packet.size
        last[packet.stream_index] = packet
        if count % 256 == 0:
            progress(min(reached / demuxer.size, 1.0), f"Indexing {demuxer.path.name}")
        if packet.stream is demuxer.video:
            notes += _note(demuxer.kind, units, packet, others)
            others = 0
        else:
            others += packet.size
        if len(notes) > MAX_FRAMES * _NOTE.itemsize:
            raise diagnosis.too_long(demuxer.path, f"{MAX_FRAMES:,} frames")
    noted = np.frombuffer(notes, _NOTE)
    if demuxer.kind == "avi":
        _restamp_avi(demuxer.video, noted)
    broken = noted["broken"] | (_oversized(noted) if demuxer.kind in BARE else False)
    noted["doubtful"] |= broken
    return Table(
        rows=noted[list(ROW.names or ())].astype(ROW),
        hidden=noted["hidden"].copy(),
        broken=broken & (not _is_vendor_quirk(broken, noted["key"])),
        others=noted["others"].copy(),
        end=max(map(_end, last.values()), default=0.0),
        unread=demuxer.size - reached,
        has_sound=any(each.stream.type == "audio" for each in last.values()),
    )


def _note(kind: str, units: Units, packet: av.Packet, others: int) -> bytes:
    data, stamp = bytes(packet), _stamp(kind, packet)
    zeros = units.has_zeros(data)
    # A transport stream is also marked corrupt where two good files were simply joined.
    cut = packet.is_corrupt and kind not in ("mpegts", "mpeg")
    return _pack(
        -1 if packet.pos is None else packet.pos,
        UNKNOWN if stamp is None else stamp,
        len(data),
        units.filler(data),
        zlib.crc32(data),
        -1,
        packet.is_keyframe,
        packet.is_corrupt or zeros,
        packet.is_discard,
        cut or units.are_broken(data, zeros),
        min(others, 0xFFFFFFFF),
    )


def _is_vendor_quirk(broken: np.ndarray, keys: np.ndarray) -> bool:
    """Whether nearly every keyframe interval has a broken packet.

    That is how some vendors write their files, not damage, so the decoder is left to judge.
    """
    groups = np.cumsum(keys)
    return bool(keys.sum() >= 3 and len(np.unique(groups[broken])) > 0.9 * keys.sum())


def _stamp(kind: str, packet: av.Packet) -> int | None:
    """The timestamp stored in the file, or None. FFmpeg guesses missing ones, often wrongly."""
    if kind in ("avi", "asf"):
        return packet.dts
    return None if kind in ("mpeg", "mpegts") and packet.pos is None else packet.pts


def _end(packet: av.Packet) -> float:
    return float(((packet.pts or 0) + (packet.duration or 0)) * packet.time_base)


def _restamp_avi(video: av.VideoStream, rows: np.ndarray) -> None:
    """Take an AVI's timestamps from its index if packets are missing.

    FFmpeg times its frames by counting them, which goes wrong after a loss.
    """
    if len(video.index_entries) > len(rows):
        stamps = {entry.pos + _AVI_CHUNK_HEADER: entry.timestamp for entry in video.index_entries}
        rows["stamp"] = [stamps.get(position, UNKNOWN) for position in rows["position"].tolist()]


def _oversized(rows: np.ndarray) -> np.ndarray:
    """Which packets are far too large.

    In a bare stream, garbage becomes part of the packet before it, and may decode with no error.
    """
    keys = rows["size"][rows["key"]]
    large = max(np.percentile(keys, 90, method="lower") if len(keys) else np.inf, 1024)
    return rows["size"] > 4 * max(large, np.percentile(rows["size"], 99, method="lower"))
