"""One pass over a file, with no decoding, that notes every video packet."""

import struct
import zlib
from dataclasses import dataclass

import av
import numpy as np

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.footage.source import BARE, Source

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
_FILLER = b"\xff\x80\x00"
_ZEROS = bytes(48)  # H.264 and H.265 escape any three zero bytes in a row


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


def read_table(source: Source, progress: Progress) -> Table:
    video = source.video
    escaped = video.codec_context.name in ("h264", "hevc")
    prefix = _length_prefix(video.codec_context)
    # A transport stream is also marked corrupt where two good files were simply joined.
    short_is_broken = source.kind not in ("mpegts", "mpeg")
    notes = bytearray()
    last: dict[int, av.Packet] = {}
    others = reached = 0
    for count, packet in enumerate(source.packets()):
        position = packet.pos
        reached = (reached if position is None else position) + packet.size
        last[packet.stream_index] = packet
        if count % 2048 == 0:
            _check_length(source, len(notes) // _NOTE.itemsize)
            progress(min(reached / source.size, 1.0), f"Indexing {source.path.name}")
        if packet.stream is not video:
            others += packet.size
            continue
        data = bytes(packet)
        stamp = _stamp(source.kind, packet)
        zeroed = escaped and _ZEROS in data
        broken = (
            (packet.is_corrupt and short_is_broken)
            or (prefix and not _adds_up(data, prefix))
            or (zeroed and not prefix and _zeroed_within(data))
        )
        notes += _pack(
            -1 if position is None else position,
            UNKNOWN if stamp is None else stamp,
            len(data),
            len(data) - len(data.rstrip(_FILLER)),
            zlib.crc32(data),
            -1,
            packet.is_keyframe,
            packet.is_corrupt or zeroed,
            packet.is_discard,
            broken,
            min(others, 0xFFFFFFFF),
        )
        others = 0
    noted = np.frombuffer(notes, _NOTE)
    if source.kind in BARE:
        noted["broken"] |= _swollen(noted)
    if source.kind == "avi":
        _restamp_avi(video, noted)
    return Table(
        rows=noted[list(ROW.names or ())].astype(ROW),
        hidden=noted["hidden"].copy(),
        broken=noted["broken"].copy(),
        others=noted["others"].copy(),
        end=max(map(_end, last.values()), default=0.0),
        unread=source.size - reached,
        has_sound=any(each.stream.type == "audio" for each in last.values()),
    )


def _stamp(kind: str, packet: av.Packet) -> int | None:
    """Only what the file itself says: FFmpeg fills in the rest by guessing, often wrongly."""
    if kind in ("avi", "asf"):
        return packet.dts
    return None if kind in ("mpeg", "mpegts") and packet.pos is None else packet.pts


def _end(packet: av.Packet) -> float:
    return float(((packet.pts or 0) + (packet.duration or 0)) * packet.time_base)


def _restamp_avi(video: av.VideoStream, rows: np.ndarray) -> None:
    """An AVI's frames are timed by counting them, so after a loss only its index is right."""
    if len(video.index_entries) > len(rows):
        stamps = {entry.pos + _AVI_CHUNK_HEADER: entry.timestamp for entry in video.index_entries}
        rows["stamp"] = [stamps.get(position, UNKNOWN) for position in rows["position"].tolist()]


def _swollen(rows: np.ndarray) -> np.ndarray:
    """Rubbish in a bare stream becomes part of the packet before it, and may decode unnoticed."""
    keys = rows["size"][rows["key"]]
    large = max(np.percentile(keys, 90, method="lower") if len(keys) else np.inf, 1024)
    return rows["size"] > 4 * max(large, np.percentile(rows["size"], 99, method="lower"))


def _check_length(source: Source, frames: int) -> None:
    if frames > MAX_FRAMES:
        raise AffrayError(
            f"{source.path.name} has more than {MAX_FRAMES:,} frames, which is the limit. "
            "Export it in shorter parts."
        )


def _length_prefix(decoder: av.VideoCodecContext) -> int:
    """How many bytes give the length of each unit in a packet; 0 if start codes part them."""
    header = decoder.extradata or b""
    place = {"h264": 4, "hevc": 21}.get(decoder.name)
    return (header[place] & 3) + 1 if place and len(header) > place and header[0] == 1 else 0


def _zeroed_within(data: bytes) -> bool:
    """Zeros may pad the end of a unit, but then a start code or nothing comes after them."""
    return data[data.index(_ZEROS) :].lstrip(b"\0")[:1] not in (b"", b"\1")


def _adds_up(data: bytes, prefix: int) -> bool:
    """Whether a packet is a chain of units, with at most some padding after them."""
    at = 0
    while at + prefix < len(data) and (length := int.from_bytes(data[at : at + prefix])):
        at += prefix + length
    return 0 < at <= len(data) and not data[at + prefix :].strip(b"\0")
