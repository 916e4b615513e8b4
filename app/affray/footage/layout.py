"""Where in a file a recording's bytes begin and end, as far as that shows before demuxing."""

import struct
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from affray.footage import dav, xiongmai
from affray.footage.content import Content
from affray.footage.demuxer import XIONGMAI
from affray.footage.track import Track

_MATROSKA = bytes.fromhex("1a45dfa3")
_MATROSKA_SEGMENT = bytes.fromhex("18538067")
_ASF = bytes.fromhex("3026b275")
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_SIZES = struct.Struct("<40xQ16xQ8xQ")  # bytes; play time in 100 ns; lead-in in ms
_BOX = struct.Struct(">I4sQ")
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free")
_STARTS = (_MATROSKA, _ASF, b"RIFF", b"FLV\1", b"DHAV", b"DAHUA", b"HXVS", b"HXVT", b"IMKH")
_PACKET_STARTS = (b"\0\0\1\xba", b"G@")  # of a program stream, and of a transport stream
_REACH = 1 << 21  # how far into a file its first record is looked for
_UNSTATED = (0, 0xFFFFFFFF)  # the size of an AVI that was written to a pipe, or never closed


class Located(NamedTuple):
    track: Track
    kind: str | None  # of container, where FFmpeg would not recognise it
    following: Track | None  # a file that was joined to the end of this one


def locate(path: Path, track: Track) -> Located:
    with Content(path, track.start, track.stop) as content:
        head = content.at(0, 8)
        if _starts_a_file(head):
            if (end := _joint(content)) is None:
                return Located(track, None, None)
            following = Track(track.start + end, track.stop, delay=None)
            return Located(replace(track, stop=following.start), None, following)
        # A Dahua file may begin with an index of any length.
        reach = content.size if head.startswith(b"DHII") else _REACH
        for kind, records in [("dhav", dav), (XIONGMAI, xiongmai)]:
            if (start := records.first_keyframe(content, reach)) is not None:
                return Located(replace(track, start=track.start + start), kind, None)
    return Located(track, None, None)


def stated_size(content: Content) -> tuple[int, float]:
    """The size in bytes and the length in seconds that a header states; 0 if not stated."""
    head = content.at(0, 4096)
    if head.startswith(_MATROSKA) and 4 < (at := head.find(_MATROSKA_SEGMENT) + 4) < len(head):
        width = 9 - head[at].bit_length()
        unknown = (1 << 7 * width) - 1  # as a recorder leaves it while still writing
        size = int.from_bytes(head[at : at + width]) & unknown
        return 0 if size == unknown else at + width + size, 0.0
    if head.startswith(_ASF) and 0 < (at := head.find(_ASF_PROPERTIES)) < len(head) - 104:
        size, play, lead_in = _ASF_SIZES.unpack_from(head, at)
        return size, max(play / 1e7 - lead_in / 1e3, 0.0)
    end = 0
    while head.startswith(b"RIFF") and head[8:12] == (b"AVIX" if end else b"AVI "):
        if (size := int.from_bytes(head[4:8], "little")) in _UNSTATED:
            return 0, 0.0
        end += 8 + size + size % 2
        head = content.at(end, 12)
    return end, 0.0


def _starts_a_file(head: bytes) -> bool:
    return head.startswith(_STARTS + _PACKET_STARTS) or head[4:8] in _FIRST_BOXES


def _joint(content: Content) -> int | None:
    """Where a file that states its size ends, if another file begins there."""
    end = _end_of_mp4(content) if content.at(4, 4) in _FIRST_BOXES else stated_size(content)[0]
    return end if end and _starts_a_file(content.at(end, 8)) else None


def _end_of_mp4(content: Content) -> int:
    position, header = 0, None
    while len(box := content.at(position, _BOX.size)) >= 8:
        size, name, long_size = _BOX.unpack(box.ljust(_BOX.size))
        size = long_size if size == 1 else size
        if size < 8 or not all(32 <= letter < 127 for letter in name) or box.startswith(_STARTS):
            break
        if name == b"moov" and header is None:
            header = content.at(position, min(size, 1 << 16))
        # A fragmented MP4 that only repeats its header goes on.
        elif name in (b"ftyp", b"moov") and position and not _repeats(content, position, header):
            break
        position += size
    return position


def _repeats(content: Content, position: int, header: bytes | None) -> bool:
    if header is None or b"mvex" not in header:
        return False
    return header in content.at(position, len(header) + 1024)
