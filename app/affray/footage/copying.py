"""Copying a recorder's own video packets, so that the pictures are untouched."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from affray.core.errors import AffrayError
from affray.core.progress import Progress, part, silent
from affray.core.timecode import format_time
from affray.footage.cursor import Cursor
from affray.footage.index import Index, read_index
from affray.footage.reader import Reader
from affray.footage.sound import read_sound
from affray.footage.units import Units
from affray.footage.writer import TICK, SoundTrack, create, sound_layout, ticks

CONTAINERS = {".mp4": "mp4", ".mkv": "matroska"}


def copyable(index: Index, frames: range) -> range:
    """The fewest frames that include `frames` and can be decoded by themselves.

    They start at a keyframe, and end with the last frame that any of them depends on.
    """
    if index.track.view is not None:
        raise AffrayError(
            f"Several cameras take turns in the packets of {index.path.name}, "
            "so only a re-encoded clip can show one of them."
        )
    key = index.key_before(frames.start)
    first = int(index.keyframes[key])
    if not 0 <= first <= frames.start:
        raise AffrayError(
            f"{index.path.name} has no keyframe at or before "
            f"{format_time(index.times[frames.start])}, so only a re-encoded clip can start there."
        )
    stop = frames.stop
    while (needed := int(index.rows["number"][_rows(index, range(first, stop))].max()) + 1) > stop:
        stop = needed
    return range(first, stop)


def copy(
    index: Index,
    frames: range,
    path: Path,
    kind: str,
    *,
    sound: bool,
    muted: Sequence[range] = (),
    progress: Progress = silent,
) -> None:
    """Write `copyable` frames at their times in the index. Each packet in the file is shown."""
    span = index.span_of(frames)
    try:
        _write(index, frames, path, kind, sound, muted, part(progress, 0.0, 0.2))
    except ValueError as error:  # how PyAV and FFmpeg refuse what a container cannot hold
        other = "name the clip .mkv, or " if kind == "mp4" else ""
        raise AffrayError(
            f"This kind of file cannot hold the {index.format.codec} video of {index.path.name} "
            f"as it is: {other}export a re-encoded clip."
        ) from error
    index.identity.confirm(index.path)
    if _count_pictures(path, part(progress, 0.2, 1.0)) != len(frames):
        raise AffrayError(
            f"The packets of {index.path.name} from {format_time(span.start)} to "
            f"{format_time(span.end)} are damaged, or do not play by themselves. "
            "Try a re-encoded clip."
        )


def _write(
    index: Index,
    frames: range,
    path: Path,
    kind: str,
    sound: bool,
    muted: Sequence[range],
    progress: Progress,
) -> None:
    layout = sound_layout(index) if sound else None
    blocks = read_sound(index, index.span_of(frames), *layout, muted) if layout else iter(())
    with closing(Cursor(index)) as cursor, create(path, kind) as file:
        video = _add_video(file, cursor)
        if kind == "mp4" and index.format.codec == "hevc":
            _tag_for_apple(video.codec_context, cursor, frames)
        track = SoundTrack(file, layout)
        for done, (packet, end) in enumerate(_packets(cursor, frames)):
            progress(done / len(frames), "Copying the recorder's packets")
            packet.stream = video
            file.mux(packet)
            track.feed(blocks, until=end)
        track.finish()


def _count_pictures(path: Path, progress: Progress) -> int:
    """Decode the copy and count its frames, since copying packets does not detect damage."""
    try:
        index = read_index(path)
    except AffrayError:
        return 0
    count = 0
    with Reader(index) as reader:
        for count, _ in enumerate(reader.pictures(range(len(index.times))), 1):
            progress(count / len(index.times), "Checking the copy")
    return count


def _rows(index: Index, frames: range) -> np.ndarray:
    """The rows that decoding needs.

    Frames shown before the keyframe are dropped, since they depend on packets that are not copied.
    """
    held = index.row_of[frames.start : frames.stop]
    rows = np.arange(held[0], held.max() + 1)
    return rows[index.rows["number"][rows] >= frames.start]


def _add_video(file: av.container.OutputContainer, cursor: Cursor) -> av.VideoStream:
    index = cursor.index
    video = file.add_stream_from_template(cursor.demuxer.video, opaque=True)
    video.time_base = TICK
    width, height = index.size[::-1] if index.shape.rotation % 180 else index.size
    stored = Fraction(*index.format.stored_size)
    video.codec_context.sample_aspect_ratio = (Fraction(width, height) / stored).limit_denominator(
        99
    )
    video.set_display_rotation(-index.shape.rotation)
    return video


def _tag_for_apple(header: av.VideoCodecContext, cursor: Cursor, frames: range) -> None:
    """Apple's players refuse FFmpeg's hev1, and need hvc1.

    That keeps the parameter sets in the file's header alone, so it suits only a clip in which they
    never change.
    """
    units = Units(cursor.demuxer.video.codec_context)
    packets = (cursor.packet(row) for row in _rows(cursor.index, frames).tolist())
    sets = (units.parameter_sets(bytes(packet)) if packet else [] for packet in packets)
    first = next(sets)
    if all(set(first).issuperset(later) for later in sets):
        header.codec_tag = "hvc1"
        if first and not (header.extradata or b"").startswith(b"\1"):  # else they stay in place
            header.extradata = b"".join(first)


def _packets(cursor: Cursor, frames: range) -> Iterator[tuple[av.Packet, float]]:
    """Each packet with its new timestamps, and the seconds of the clip written so far."""
    index = cursor.index
    span = index.span_of(frames)
    times = np.append(index.times[frames.start : frames.stop], span.end) - span.start
    rows = _rows(index, frames)
    places = index.rows["number"][rows] - frames.start
    # No packet may be decoded after it is shown: hold decoding back by the deepest reordering.
    delay = int((np.arange(len(rows)) - places).max())
    decoded = np.append(np.arange(-delay, 0) / index.rate, times)
    for turn, (row, place) in enumerate(zip(rows.tolist(), places, strict=True)):
        packet = cursor.packet(row)
        if packet is None:
            time = format_time(span.start + times[place])
            raise AffrayError(f"{index.path.name} is damaged at {time}.")
        packet.time_base, packet.pts, packet.dts = TICK, ticks(times[place]), ticks(decoded[turn])
        packet.duration = ticks(times[place + 1]) - ticks(times[place])
        yield packet, times[turn + 1]
