"""Whether a file ends where it should."""

import struct

from affray.footage.demuxer import BARE, STREAMED, Demuxer
from affray.footage.table import Table

_HX_INDEX_BYTES = 200_016  # the block that closes an HXVS or HXVT file
_MATROSKA_SEGMENT = bytes.fromhex("18538067")
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_SIZES = struct.Struct("<40xQ16xQ8xQ")  # bytes; play time in 100 ns; lead-in in ms
_TS_PACKET = 188
_SLACK_SECONDS = 1.0


def missing_end(demuxer: Demuxer, table: Table, length: float) -> float:
    """The seconds that are missing after the last frame, which ends at `length`.

    Where a file is cut short but does not say how long it was, this is one frame's time.
    """
    cut, stated = _cut_and_stated_length(demuxer, table, length)
    return max(stated - length, length / len(table.rows)) if cut else 0.0


def _cut_and_stated_length(demuxer: Demuxer, table: Table, length: float) -> tuple[bool, float]:
    """Whether the file is cut short, and how long it should be; 0 if that is not known."""
    video, tick = demuxer.video, float(demuxer.video.time_base or 0)
    if demuxer.kind in BARE:
        return False, 0.0
    if demuxer.kind in STREAMED:
        return _ends_in_unread_bytes(demuxer, table, length) or _ends_mid_packet(
            demuxer, table
        ), 0.0
    if demuxer.kind == "mov":
        entries = video.index_entries
        cut = len(entries) > len(table.rows) and entries[-1].pos > table.rows["position"].max()
        return cut and entries[-1].size > 0, (video.duration or 0) * tick
    if demuxer.kind == "avi":
        return video.frames * tick > length + _SLACK_SECONDS, video.frames * tick
    # FFmpeg guesses a duration where there is none, so that alone proves nothing.
    size, end = _stated_size(demuxer)
    end = end or (demuxer.container.duration or 0) / 1e6
    early = end > max(table.end, length) + _SLACK_SECONDS
    cut = size > demuxer.size or (early and _ends_in_unread_bytes(demuxer, table, length))
    return cut, length + max(end - max(table.end, length), 0)


def _ends_in_unread_bytes(demuxer: Demuxer, table: Table, length: float) -> bool:
    unread = table.unread
    if (
        demuxer.kind == "hxvs"
        and demuxer.read(max(demuxer.size - _HX_INDEX_BYTES, 0), 4) == b"HXFI"
    ):
        unread -= _HX_INDEX_BYTES
    return bool(unread > 8192 + 2 * table.rows["size"].sum() / length)


def _ends_mid_packet(demuxer: Demuxer, table: Table) -> bool:
    if demuxer.kind != "mpegts":
        return demuxer.kind == "mpeg" and bool(table.rows["doubtful"][-1])
    last = int(table.rows["position"].max())
    left = (demuxer.size - last) % _TS_PACKET
    return demuxer.read(last, 1) == b"G" == demuxer.read(demuxer.size - left, 1)


def _stated_size(demuxer: Demuxer) -> tuple[int, float]:
    """The size in bytes and the length in seconds that the header states; 0 if not stated."""
    head = demuxer.read(0, 4096)
    if demuxer.kind == "matroska" and (at := head.find(_MATROSKA_SEGMENT) + 4) > 4:
        width = 9 - head[at].bit_length()
        unknown = (1 << 7 * width) - 1  # as a recorder leaves it while still writing
        size = int.from_bytes(head[at : at + width]) & unknown
        return 0 if size == unknown else size, 0.0
    if demuxer.kind == "asf" and 0 < (at := head.find(_ASF_PROPERTIES)) < len(head) - 104:
        size, play, lead_in = _ASF_SIZES.unpack_from(head, at)
        return size, max(play / 1e7 - lead_in / 1e3, 0.0)
    return 0, 0.0
