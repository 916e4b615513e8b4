"""What can be told of an H.264 or H.265 packet without decoding it."""

import re
from collections.abc import Iterable, Iterator

import av

from affray.footage.continuity import UNBROKEN, Continuity
from affray.footage.h264 import FrameNumbers
from affray.footage.hevc import PictureOrder

_ZEROS = bytes(48)  # both codecs escape any three zero bytes in a row
_H264_SLICE = re.compile(rb"\x00\x00\x01([\x01\x21\x41\x61\x25\x45\x65])")
_START = b"\0\0\1"
_HEVC_SETS = (32, 33, 34)
_SLICE_HEADER = 160  # bytes, which is more than enough
_FILLER = b"\xff\x80\x00"


class Units:
    """Inspects the NAL units in one stream's packets. Other codecs' packets always pass."""

    def __init__(self, decoder: av.VideoCodecContext) -> None:
        header = decoder.extradata or b""
        place = {"h264": 4, "hevc": 21}.get(decoder.name, 0)
        self.known, self._h264 = place > 0, decoder.name == "h264"
        # The size of each unit's length prefix in bytes; 0 if start codes separate the units.
        self._prefix = (header[place] & 3) + 1 if 0 < place < len(header) and header[0] == 1 else 0
        self._headers = FrameNumbers() if self._h264 else PictureOrder()
        if self.known:
            self._follow(_listed(header, self._h264) if self._prefix else self._leading(header))

    @property
    def period(self) -> int:
        """The length of a loss that `continuity` cannot see, in frames; 0 if there is none."""
        return self._headers.period

    def continuity(self, data: bytes, broken: bool) -> Continuity:
        """Whether pictures are missing before a packet. Call it for each packet in turn."""
        if not self.known or (broken and self._prefix):  # rubbish could pass for a parameter set
            return UNBROKEN
        return self._follow(self._leading(data))

    def parameter_sets(self, data: bytes) -> list[bytes]:
        """Those in an H.265 packet, each after a start code."""
        units = (unit.rstrip(b"\0") for unit in self._leading(data))
        return [_START + unit for unit in units if unit and unit[0] >> 1 in _HEVC_SETS]

    def lacks_picture(self, data: bytes) -> bool:
        units = self._leading(data)
        return self.known and not any(unit and self._headers.is_slice(unit[0]) for unit in units)

    def filler(self, data: bytes) -> int:
        """The bytes that only pad a packet out to a constant bit rate."""
        return len(data) - len(data.rstrip(_FILLER))

    def may_skip(self, data: bytes) -> bool:
        """Whether the decoder can safely be told to skip this packet if it is unreferenced.

        In that mode the H.264 decoder also ignores damage, so the packet must be clearly marked as
        one that no other frame depends on.
        """
        if not self._h264:
            return True
        if not self._prefix:
            return bool((found := _H264_SLICE.search(data)) and found[1] == b"\1")
        at = self._prefix
        while at < len(data) and data[at] & 31 > 5:  # not yet a slice
            at += self._prefix + int.from_bytes(data[at - self._prefix : at])
        return data[at : at + 1] == b"\1"

    def has_zeros(self, data: bytes) -> bool:
        """Whether the packet has a long run of zeros, which may be damage or padding."""
        return self.known and _ZEROS in data

    def are_broken(self, data: bytes, has_zeros: bool) -> bool:
        """Whether units do not add up to the packet, or have zeros other than at their end."""
        if not self._prefix:
            return has_zeros and data[data.index(_ZEROS) :].lstrip(b"\0")[:1] not in (b"", b"\1")
        at, prefix = 0, self._prefix
        while at + prefix < len(data) and (length := int.from_bytes(data[at : at + prefix])):
            at += prefix + length
            if has_zeros and _ZEROS in data[at - length : at].rstrip(b"\0"):
                return True
        return not 0 < at <= len(data) or bool(data[at + prefix :].strip(b"\0"))

    def _follow(self, units: Iterable[bytes]) -> Continuity:
        found = UNBROKEN
        for unit in units:
            try:
                found = self._headers.follow(unit)
            except (ValueError, LookupError):  # a header that makes no sense is the decoder's job
                found = UNBROKEN
        return found

    def _leading(self, data: bytes) -> Iterator[bytes]:
        """The units of a packet, as far as the header of its first slice."""
        prefix, is_slice = self._prefix, self._headers.is_slice
        at = prefix or data.find(_START) + len(_START)
        while (prefix or len(_START)) <= at < len(data):
            if is_slice(data[at]):
                yield data[at : at + _SLICE_HEADER]
                return
            end = at + int.from_bytes(data[at - prefix : at]) if prefix else data.find(_START, at)
            yield data[at : end if end >= 0 else None]
            at = end + (prefix or len(_START))


def _listed(header: bytes, h264: bool) -> Iterator[bytes]:
    """The parameter sets in the header that MP4 and Matroska keep for a stream."""
    at, lists = (5, 2) if h264 else (23, int.from_bytes(header[22:23]))
    for number in range(lists):
        count = int.from_bytes(header[at : at + 1] if h264 else header[at + 1 : at + 3])
        at += 1 if h264 else 3
        for _ in range(count & 31 if h264 and number == 0 else count):
            length = int.from_bytes(header[at : at + 2])
            yield header[at + 2 : at + 2 + length]
            at += 2 + length
