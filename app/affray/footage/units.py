"""What can be told of an H.264 or H.265 packet without decoding it."""

import re

import av

_ZEROS = bytes(48)  # both codecs escape any three zero bytes in a row
_H264_SLICE = re.compile(rb"\x00\x00\x01([\x01\x21\x41\x61\x25\x45\x65])")
_FILLER = b"\xff\x80\x00"


class Units:
    """Inspects the NAL units in one stream's packets. Other codecs' packets always pass."""

    def __init__(self, decoder: av.VideoCodecContext) -> None:
        header = decoder.extradata or b""
        place = {"h264": 4, "hevc": 21}.get(decoder.name, 0)
        self._known, self._h264 = place > 0, decoder.name == "h264"
        # The size of each unit's length prefix in bytes; 0 if start codes separate the units.
        self._prefix = (header[place] & 3) + 1 if 0 < place < len(header) and header[0] == 1 else 0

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
        return self._known and _ZEROS in data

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
