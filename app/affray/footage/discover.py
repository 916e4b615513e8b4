"""Finding the recordings among the files and folders that a user names."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from affray.footage.diagnosis import is_text

# A file named as video is never skipped: if it cannot be read, the user has to know.
_VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".asf", ".wmv", ".flv", ".ts"),
    *(".m2ts", ".mts", ".mpg", ".mpeg", ".ps", ".vob", ".dav", ".h264", ".264", ".h265", ".265"),
    *(".hevc", ".mjpg", ".mjpeg"),
}
_OTHER_SUFFIXES = {
    *(".exe", ".dll", ".msi", ".ocx", ".sys", ".so", ".dylib", ".jar", ".lnk", ".chm", ".ico"),
    *(".txt", ".log", ".ini", ".inf", ".cfg", ".xml", ".json", ".csv", ".htm", ".html", ".md"),
    *(".pdf", ".doc", ".docx", ".xls", ".xlsx", ".rtf", ".db", ".sqlite", ".idx", ".srt", ".smi"),
    *(".jpg", ".jpeg", ".png", ".bmp", ".gif", ".ttf", ".qm", ".wav", ".mp3"),
}
_OTHER_STARTS = (
    *(b"MZ", b"\x7fELF", b"%PDF", b"\x89PNG", b"SQLite format", b"\xff\xfe", b"\xfe\xff"),
    *(b"\x00\x05\x16\x07", b"\x00\x00\x00\x01Bud1"),  # what macOS leaves on a drive
)
_VIDEO_STARTS = (
    *(b"DHAV", b"DAHUA", b"HXVS", b"HXVT", b"IMKH", b"\x1a\x45\xdf\xa3", b"\x30\x26\xb2\x75"),
    *(b"\x00\x00\x01\xba", b"\x00\x00\x00\x01\x67", b"\x00\x00\x00\x01\x40", b"G@"),
)


class Found(NamedTuple):
    recordings: list[Path]
    skipped: list[Path]  # files in folders that are plainly not footage


def discover(paths: Iterable[Path]) -> Found:
    """Every file named, and whatever may be footage in the folders named, each once.

    A folder that cannot be listed is returned as a recording, so that reading it reports why.
    """
    files: dict[Path, bool] = {}
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100 (resolve would follow links)
        for match in _matches(path) or [path]:
            if os.path.isdir(match):  # noqa: PTH112 (Path.is_dir raises where access is denied)
                files |= {file: files.get(file) or may_be_footage(file) for file in _walk(match)}
            else:
                files[match] = files.get(match) or match == path or may_be_footage(match)
    return Found(
        recordings=[file for file, footage in files.items() if footage],
        skipped=[file for file, footage in files.items() if not footage],
    )


def _matches(path: Path) -> list[Path]:
    """Windows leaves `*` and `?` to each program. Brackets are common in names, so they stay."""
    if os.path.lexists(path):
        return []
    return sorted(map(Path, glob.glob(str(path).replace("[", "[[]"))))  # noqa: PTH207 (absolute)


def _walk(top: Path) -> Iterator[Path]:
    """The files below a folder, through links to other folders too."""
    seen: set[Path] = set()
    unlistable: list[OSError] = []
    for folder, folders, names in os.walk(top, onerror=unlistable.append, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders.sort()
        yield from (Path(folder, name) for name in sorted(names))
    yield from (Path(error.filename) for error in unlistable)


def may_be_footage(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):  # a pipe or a device
            return False
        with path.open("rb") as file:
            head = file.read(4096)
    except OSError:
        return suffix not in _OTHER_SUFFIXES
    if head.startswith(_VIDEO_STARTS) or head[4:8] == b"ftyp" or head[8:12] == b"AVI ":
        return True
    if suffix in _VIDEO_SUFFIXES:
        return not path.name.startswith("._")
    other = suffix in _OTHER_SUFFIXES or head.startswith(_OTHER_STARTS) or is_text(head)
    return bool(head) and not other
