"""One pass over a file, with no decoding, that notes every video packet."""

import struct
import zlib
from collections import defaultdict, deque
from dataclasses import dataclass

import av
import numpy as np

from affray.core.progress import Progress
from affray.footage import diagnosis, palette
from affray.footage.demuxer import BARE, STREAMED, Demuxer
from affray.footage.streams import Sighting, StreamWatch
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
_NOTE = np.dtype(
    [
        *ROW.descr,
        ("hidden", "?"),
        ("broken", "?"),
        ("others", "<u4"),
        ("breaks", "u1"),
        ("missing", "<u4"),
    ]
)
_pack = struct.Struct("<qqIIIi????IBI").pack
_TAIL_PACKETS = 600  # after a keyframe; of any more, only the last is kept
_AVI_CHUNK_HEADER = 8


@dataclass
class StreamSpan:
    """The packets of one stream, by their timestamps."""

    count: int = 0
    second: av.Packet | None = None  # the first one's stamp is too often wild
    first: av.Packet | None = None
    last: av.Packet | None = None

    @property
    def start(self) -> float | None:
        return _seconds(self.first)

    @property
    def steady_start(self) -> float | None:
        """When it starts, going by its second packet."""
        second = _seconds(self.second)
        return second and second - _length(self.second)

    @property
    def end(self) -> float:
        return (_seconds(self.last) or 0) + _length(self.last)

    def add(self, packet: av.Packet) -> None:
        if self.count < 2:
            self.first, self.second = self.first or packet, packet
        self.count += 1
        self.last = packet


@dataclass(frozen=True)
class Table:
    """The video packets, in decoding order."""

    rows: np.ndarray  # ROW
    hidden: np.ndarray  # an edit list leaves it out
    broken: np.ndarray  # it certainly cannot be decoded
    others: np.ndarray  # the bytes of other streams since the packet before it
    breaks: np.ndarray  # the `Break` that its header shows
    missing: np.ndarray  # about how many frames that break took
    period: int  # as `Units.period`
    palettes: list[tuple[int, bytes]]  # each with the row from which it holds
    tail: list[list[bytes]]  # the packets from each of the last two keyframes on
    spans: dict[int, StreamSpan]  # of every stream that FFmpeg lists, by its index
    sightings: dict[int, Sighting]  # of other video streams in the raw bytes, by their names
    reached: int  # where the last packet of any stream ends

    @property
    def end(self) -> float:
        """Of the stream that ends last, in seconds."""
        return max(span.end for span in self.spans.values())


def read_table(demuxer: Demuxer, progress: Progress) -> Table:
    """`demuxer` must be newly opened."""
    units, size = Units(demuxer.video.codec_context), demuxer.content.size
    watch = StreamWatch(demuxer.kind, demuxer.name_of(demuxer.video))
    if demuxer.kind in ("mpegts", "mpeg"):
        watch.start(demuxer.content)
    paletted = demuxer.kind not in STREAMED and not units.known
    notes, palettes = bytearray(), [(0, b"")]
    spans: dict[int, StreamSpan] = defaultdict(StreamSpan)
    tail: deque[list[bytes]] = deque(maxlen=2)
    others = latest = reached = 0
    for count, packet in enumerate(demuxer.packets()):
        position = demuxer.position(packet)
        latest = (latest if position < 0 else position) + packet.size
        reached = max(reached, latest)
        if count % 256 == 0:
            progress(min(reached / size, 1.0), f"Indexing {demuxer.path.name}")
        if not demuxer.is_video(packet):
            if demuxer.track.channel is None or demuxer.is_sound(packet):
                spans[packet.stream_index].add(packet)
            others += packet.size
            continue
        spans[packet.stream_index].add(packet)
        if paletted and (colours := palette.stated_in(packet)) and colours != palettes[-1][1]:
            palettes.append((len(notes) // _NOTE.itemsize, colours))
        data = bytes(packet)
        if packet.is_keyframe and demuxer.kind in STREAMED:
            tail.append([data])
        elif tail:
            tail[-1][_TAIL_PACKETS:] = [data]
        notes += _note(demuxer.kind, units, packet, data, position, others)
        others = 0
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
        breaks=noted["breaks"].copy(),
        missing=noted["missing"].astype(int),
        period=units.period,
        palettes=palettes[1:],
        tail=list(tail),
        spans=dict(spans),
        sightings=watch.others,
        reached=reached,
    )


def _note(
    kind: str, units: Units, packet: av.Packet, data: bytes, position: int, others: int
) -> bytes:
    stamp, zeros = _stamp(kind, packet), units.has_zeros(data)
    # A transport stream is also marked corrupt where two good files were simply joined.
    cut = packet.is_corrupt and kind not in ("mpegts", "mpeg")
    broken = units.are_broken(data, zeros)
    return _pack(
        position,
        UNKNOWN if stamp is None else stamp,
        len(data),
        units.filler(data),
        zlib.crc32(data),
        -1,
        packet.is_keyframe,
        packet.is_corrupt or zeros,
        packet.is_discard,
        cut or broken,
        min(others, 0xFFFFFFFF),
        *units.continuity(data, broken),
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


def _seconds(packet: av.Packet | None) -> float | None:
    return None if packet is None or packet.pts is None else float(packet.pts * packet.time_base)


def _length(packet: av.Packet | None) -> float:
    return float((packet.duration or 0) * packet.time_base) if packet else 0.0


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
    sizes = rows["size"].copy()
    sizes[-1] -= rows["filler"][-1]  # a file of fixed size is blank after its last frame
    return sizes > 4 * max(large, np.percentile(sizes, 99, method="lower"))
