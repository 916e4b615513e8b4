"""Where in a file a recording's bytes begin and end, as far as that shows before demuxing."""

import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from affray.core.progress import Progress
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
_HEADERS = [  # long enough not to occur in video by chance
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rb"\x00\x00\x00.ftyp[ -~]{4}",
        rb"\x1a\x45\xdf\xa3.{,40}(?:matroska|webm)",
        rb"RIFF....AVI LIST",
        rb"FLV\x01.\x00\x00\x00\x09\x00\x00\x00\x00",
    )
]
_TRAILER_BYTES = 1 << 16
_REACH = 1 << 21  # how far into a file its first record is looked for
_UNSTATED = (0, 0xFFFFFFFF)  # the size of an AVI that was written to a pipe, or never closed


def find_records(path: Path, track: Track) -> tuple[Track, str | None]:
    """A track from its first keyframe's record on, and the kind of records, if it is made of them.

    FFmpeg knows Dahua's only at the very start of a file, and Xiongmai's not at all.
    """
    with Content(path, track.start, track.stop) as content:
        head = content.at(0, 8)
        # A Dahua file may begin with an index of any length.
        reach = content.size if head.startswith(b"DHII") else _REACH
        for kind, records in [] if _starts_a_file(head) else [("dhav", dav), (XIONGMAI, xiongmai)]:
            if (start := records.first_keyframe(content, reach)) is not None:
                return replace(track, start=track.start + start), kind
    return track, None


def split(path: Path, track: Track, progress: Progress) -> tuple[Track, Track | None]:
    """A track up to the end of its container, and whatever was joined on after that."""
    with Content(path, track.start, track.stop) as content:
        joint = _joint(content, lambda at: progress(at / content.size, f"Indexing {path.name}"))
    if joint is None:
        return track, None
    start = track.start + joint
    return replace(track, stop=start), Track(start, track.stop, delay=None)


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


def _joint(content: Content, pulse: Callable[[int], None]) -> int | None:
    head = content.at(0, 64)
    is_mp4 = head[4:8] in _FIRST_BOXES
    end = _end_of_mp4(content) if is_mp4 else stated_size(content)[0]
    if not end:  # it was written to a pipe, so only a search shows where another begins
        header = next((it for it in _HEADERS if it.match(head)), None)
        return header and _search(content, [header], 1, pulse)
    if end >= content.size:
        return None
    if _starts_a_file(content.at(end, 8)):
        return end
    if (found := _search(content, _HEADERS, end, pulse)) is not None:
        return found
    # A signature or a GPS track is small. Anything larger is tried, so that it is reported.
    return end if content.blank_from(end) - end > max(_TRAILER_BYTES, end // 10) else None


def _search(
    content: Content, headers: Sequence[re.Pattern], start: int, pulse: Callable[[int], None]
) -> int | None:
    for position in range(start, content.size, _REACH):
        pulse(position)
        block = content.at(position, _REACH + 64)
        if starts := [found.start() for it in headers if (found := it.search(block))]:
            return position + min(starts)
    return None


def _end_of_mp4(content: Content) -> int:
    position, header = 0, None
    while len(box := content.at(position, _BOX.size)) >= 8:
        size, name, long_size = _BOX.unpack(box.ljust(_BOX.size))
        size = long_size if size == 1 else size
        if size < 8 or not all(32 <= letter < 127 for letter in name) or box.startswith(_STARTS):
            runs_to_the_end = size == 0 and name == b"mdat"
            return content.size if runs_to_the_end or header is None else position
        if name == b"moov" and header is None:
            header = content.at(position, min(size, _TRAILER_BYTES))
        elif name in (b"ftyp", b"moov") and position and not _goes_on(content, position, header):
            break
        position += size
    return position


def _goes_on(content: Content, position: int, header: bytes | None) -> bool:
    """Whether a fragmented MP4 only repeats its header, and goes on numbering its fragments."""
    if header is None or b"mvex" not in header:
        return False
    _, repeated, rest = content.at(position, len(header) + 4096).partition(header)
    return bool(repeated) and int.from_bytes(rest.partition(b"mfhd")[2][4:8]) > 1
