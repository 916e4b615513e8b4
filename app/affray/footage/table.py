"""One pass over a file, with no decoding, that notes every video packet."""

import struct
import zlib
from dataclasses import dataclass

import av
import numpy as np

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.footage.source import Identity, Source

MAX_FRAMES = 10_000_000  # over four days at 25 frames a second
UNKNOWN = np.iinfo(np.int64).min

ROW = np.dtype(
    [
        ("position", "<i8"),  # in the file; -1 if the packet shares its place with another
        ("stamp", "<i8"),  # the file's own presentation timestamp
        ("size", "<u4"),
        ("crc", "<u4"),  # with the position, this tells where a seek has landed
        ("number", "<i4"),  # of the frame that it holds; -1 if that is never shown
        ("key", "?"),
        ("doubtful", "?"),  # it looks damaged, which only decoding can settle
    ]
)
_NOTE = np.dtype([*ROW.descr, ("hidden", "?"), ("broken", "?"), ("others", "<u4")])
_pack = struct.Struct("<qqIIi????I").pack
_ZEROS = bytes(48)  # H.264 and H.265 escape any three zero bytes in a row


@dataclass(frozen=True)
class Table:
    """The video packets, in decoding order."""

    rows: np.ndarray  # ROW
    hidden: np.ndarray  # an edit list leaves it out
    broken: np.ndarray  # it certainly cannot be decoded
    others: np.ndarray  # the bytes of other streams since the packet before it
    end: float  # the last timestamp of any stream, in seconds
    unread: int  # the bytes after the last packet of any stream
    has_sound: bool


def read_table(source: Source, progress: Progress) -> Table:
    video, file_size = source.video, Identity.of(source.path).size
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
            progress(min(reached / file_size, 1.0), f"Indexing {source.path.name}")
        if packet.stream is not video:
            others += packet.size
            continue
        data = bytes(packet)
        stamp = packet.dts if packet.pts is None and source.kind == "avi" else packet.pts
        notes += _pack(
            -1 if position is None else position,
            UNKNOWN if stamp is None else stamp,
            len(data),
            zlib.crc32(data),
            -1,
            packet.is_keyframe,
            packet.is_corrupt or (escaped and _ZEROS in data),
            packet.is_discard,
            (packet.is_corrupt and short_is_broken) or (prefix and not _adds_up(data, prefix)),
            min(others, 0xFFFFFFFF),
        )
        others = 0
    noted = np.frombuffer(notes, _NOTE)
    return Table(
        rows=noted[list(ROW.names or ())].astype(ROW),
        hidden=noted["hidden"].copy(),
        broken=noted["broken"].copy(),
        others=noted["others"].copy(),
        end=max((float((each.pts or 0) * each.time_base) for each in last.values()), default=0.0),
        unread=file_size - reached,
        has_sound=any(each.stream.type == "audio" for each in last.values()),
    )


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


def _adds_up(data: bytes, prefix: int) -> bool:
    """Whether a packet is a chain of units, with at most some padding after them."""
    at = 0
    while at + prefix < len(data) and (length := int.from_bytes(data[at : at + prefix])):
        at += prefix + length
    return 0 < at <= len(data) and not data[at + prefix :].strip(b"\0")
