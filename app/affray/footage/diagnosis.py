"""Why a file cannot be read, and what to try."""

from pathlib import Path

from affray.core.errors import AffrayError

_EXPORT_AGAIN = "Open it in the recorder's own player and export it as MP4 or AVI, unencrypted."
_PLAYLIST_MARKS = (b"#EXTM3U", b"ffconcat", b"[playlist]", b"<ASX", b"<MPD", b"<playlist", b"v=0")


def unreachable(path: Path, error: OSError) -> AffrayError:
    if isinstance(error, FileNotFoundError):
        return AffrayError(f"{path.name} was not found. Was it moved, or its drive unplugged?")
    if isinstance(error, PermissionError):
        return AffrayError(f"You do not have permission to read {path.name}.")
    return AffrayError(
        f"{path.name} could not be read ({error.strerror}). Is its drive still connected?"
    )


def empty(path: Path) -> AffrayError:
    if not path.is_file():
        return AffrayError(f"{path.name} is not a file.")
    return AffrayError(f"{path.name} is empty (0 bytes). Copy or export it again.")


def unrecognised(path: Path, head: bytes) -> AffrayError:
    """The error for a file that no demuxer accepts, with a cause guessed from its first bytes."""
    if head[4:8] in (b"ftyp", b"mdat"):
        cause = (
            "is an MP4 with no usable index, as when power is lost or a copy is interrupted. "
            "Export it again, or rebuild the index of a copy with a repair tool such as untrunc."
        )
    elif is_text(head) and any(mark in head for mark in _PLAYLIST_MARKS):
        cause = "is a playlist, and Affray follows no links. Open the video files themselves."
    elif is_text(head):
        cause = "holds text, not video."
    elif head.startswith(b"MZ"):
        cause = f"is a program, perhaps a player with footage inside it. {_EXPORT_AGAIN}"
    elif head.startswith((b"PK\x03\x04", b"Rar!", b"7z\xbc\xaf")):
        cause = "is an archive or a document. Unpack any footage in it first."
    elif not head.strip(b"\0"):
        cause = "begins with nothing but zeros: the copy or export failed. Make it again."
    else:
        cause = (
            "is not in a known video format. "
            f"It may be an encrypted or vendor-only export. {_EXPORT_AGAIN}"
        )
    return AffrayError(f"{path.name} {cause}")


def no_video(path: Path, *, has_sound: bool) -> AffrayError:
    holds = "sound but no video" if has_sound else "no video"
    return AffrayError(f"{path.name} holds {holds}. Export it again with the picture included.")


def undecodable(path: Path) -> AffrayError:
    return AffrayError(
        f"No picture in {path.name} can be decoded. "
        f"It may be encrypted, badly damaged or in a vendor's own codec. {_EXPORT_AGAIN}"
    )


def mingled(path: Path) -> AffrayError:
    return AffrayError(
        f"Several cameras take turns in {path.name}, and their pictures cannot be told apart. "
        "Export each camera to a file of its own."
    )


def no_recording(path: Path, number: int, count: int) -> AffrayError:
    holds = "only one" if count == 1 else str(count)
    return AffrayError(f"{path.name} has no recording {number}: it holds {holds}.")


def too_long(path: Path, limit: str) -> AffrayError:
    return AffrayError(f"{path.name} is longer than the limit of {limit}. Export it in parts.")


def is_text(head: bytes) -> bool:
    """Whether a file starts with text. Video always has control bytes near its start."""
    return bool(head) and min(head) >= ord("\t")
