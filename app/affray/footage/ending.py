"""Whether a file ends where it should."""

from contextlib import suppress
from typing import cast

import av

from affray.footage import layout
from affray.footage.demuxer import BARE, MAX_SIDE, RECORDS, STREAMED, Demuxer
from affray.footage.table import Table
from affray.footage.units import Units

_HX_INDEX_BYTES = 200_016  # the block that closes an HXVS or HXVT file
_TS_PACKET = 188
_SLACK_SECONDS = 1.0
_PIPED_FRAMES = 1 << 30  # what FFmpeg claims in an AVI that it cannot go back to
_UNFRAMED = {*BARE, "mpeg", "mpegts"}  # these do not state the length of a frame
_JPEG_END = b"\xff\xd9"
_RUBBISH = b"\xa5\x5b" * 32


def ends_mid_frame(demuxer: Demuxer, table: Table) -> bool:
    """Whether the last frame is incomplete, in a stream where only decoding shows that."""
    if demuxer.kind not in _UNFRAMED or not table.tail:
        return False
    template, packets = demuxer.video.codec_context, table.tail[-1]
    if template.name == "mjpeg":
        return _JPEG_END not in packets[-1][len(packets[-1]) // 2 :]
    if Units(template).lacks_picture(packets[-1]):
        return True
    # The last frame can nearly always be parsed after its keyframe alone, which is far quicker.
    if _last_is_whole(template, [packets[0], *packets[1:][-1:]]):
        return False
    return _last_is_whole(template, [data for group in table.tail for data in group]) is False


def missing_end(demuxer: Demuxer, table: Table, length: float, *, mid_frame: bool) -> float:
    """The seconds that are missing after the last frame, which ends at `length`.

    Where a file is cut short but does not say how long it was, this is one frame's time.
    """
    cut, stated = _cut_and_stated_length(demuxer, table, length)
    return max(stated - length, length / len(table.rows)) if cut or mid_frame else 0.0


def _cut_and_stated_length(demuxer: Demuxer, table: Table, length: float) -> tuple[bool, float]:
    """Whether the file is cut short, and how long it should be; 0 if that is not known."""
    video, tick = demuxer.video, float(demuxer.video.time_base or 0)
    if demuxer.kind in BARE:
        return False, 0.0
    if demuxer.kind in STREAMED:
        unread = _ends_in_unread_bytes(demuxer, table, length)
        return unread or _ends_mid_packet(demuxer, table), 0.0
    if demuxer.kind == "mov":
        entries = video.index_entries
        cut = len(entries) > len(table.rows) and entries[-1].pos > table.rows["position"].max()
        return cut and entries[-1].size > 0, (video.duration or 0) * tick
    size, end = layout.stated_size(demuxer.content)
    if demuxer.kind == "avi":  # one that states no size has no true count of frames either
        stated = video.frames * tick if size and video.frames < _PIPED_FRAMES else 0.0
        return stated > length + _SLACK_SECONDS, stated
    # FFmpeg guesses a duration where there is none, so that alone proves nothing.
    end = end or (demuxer.container.duration or 0) / 1e6
    early = end > max(table.end, length) + _SLACK_SECONDS
    cut = size > demuxer.content.size or (early and _ends_in_unread_bytes(demuxer, table, length))
    return cut, length + max(end - max(table.end, length), 0)


def _ends_in_unread_bytes(demuxer: Demuxer, table: Table, length: float) -> bool:
    content, end = demuxer.content, demuxer.content.size
    if any(seen.last > table.reached for seen in table.sightings.values()):
        return False  # they are a further recording's
    if demuxer.kind == "hxvs" and content.at(max(end - _HX_INDEX_BYTES, 0), 4) == b"HXFI":
        end -= _HX_INDEX_BYTES
    if demuxer.kind in ("mpeg", *RECORDS):  # a card's files are made in advance, and filled later
        end = content.blank_from(table.reached)
    return bool(end - table.reached > 8192 + 2 * table.rows["size"].sum() / length)


def _ends_mid_packet(demuxer: Demuxer, table: Table) -> bool:
    if demuxer.kind != "mpegts":
        return demuxer.kind == "mpeg" and bool(table.rows["doubtful"][-1])
    content, last = demuxer.content, int(table.rows["position"].max())
    left = (content.size - last) % _TS_PACKET
    return content.at(last, 1) == b"G" == content.at(content.size - left, 1)


def _last_is_whole(template: av.VideoCodecContext, packets: list[bytes]) -> bool | None:
    """None if the last packet gives no picture to judge by."""
    *before, last = packets
    if not (frames := _decode_last(template, before, last)):
        return False if frames is None else None
    if template.name != "hevc":
        return not any(frame.is_corrupt for frame in frames)
    # H.265's decoder reads past the end in silence. Then its picture depends on what it finds.
    padded = _decode_last(template, before, last.rstrip(b"\0") + _RUBBISH)
    return padded is None or _pixels(padded) == _pixels(frames)


def _decode_last(
    template: av.VideoCodecContext, before: list[bytes], last: bytes
) -> list[av.VideoFrame] | None:
    """The frame in the last packet, if it has one of its own. None if the decoder refuses it."""
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(template.name, "r"))
    decoder.extradata, decoder.thread_count = template.extradata, 1
    decoder.options = {
        "flags": "+output_corrupt",
        "flags2": "+showall",
        "skip_loop_filter": "all",
        "max_pixels": str(MAX_SIDE**2),
    }
    for data in before:
        with suppress(av.FFmpegError):
            decoder.decode(av.Packet(data))
    packet = av.Packet(last)
    packet.pts = 1
    try:
        return [it for it in decoder.decode(packet) + decoder.decode(None) if it.pts == packet.pts]
    except av.FFmpegError:
        return None


def _pixels(frames: list[av.VideoFrame]) -> list[bytes]:
    return [frame.to_ndarray(format="gray").tobytes() for frame in frames]
