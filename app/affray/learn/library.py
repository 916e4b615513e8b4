"""The labelled clips that verdicts produce, in a folder that `affray train` takes as it is.

Each case has a sub-folder. In it a clip is a video, its vectors, and a JSON file that is written
last. `labels.csv` lists those about violence, and each other topic has a table of its own.
"""

import hashlib
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from affray.core.documents import from_versioned_json, pack, to_json, unpack
from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.geometry import Box
from affray.core.locks import holding
from affray.core.places import home
from affray.core.progress import Progress, silent
from affray.core.samples import Samples
from affray.core.span import Span
from affray.core.spreadsheet import write_csv
from affray.detect.registry import DETECTORS
from affray.detect.violence import VIOLENCE
from affray.detect.violence.detector import ActionVectors
from affray.detect.violence.extractor import Extractor
from affray.detect.windows import plan_windows
from affray.footage.index import read_index
from affray.footage.reader import Reader

FORMAT = 2
_COLUMNS = "file label source source_sha256 from to box camera case reviewer"
_DELETED = ".deleted"


@dataclass(frozen=True)
class LibraryClip:
    id: str
    topic: str
    incident: bool  # or else a false alarm
    source_name: str
    source_sha256: str
    frames: tuple[int, int]  # [first, stop) in the source
    span: Span
    box: Box | None  # None if nothing moves
    camera: str
    case: str
    case_title: str
    case_folder: Path
    mark: str
    reviewer: str
    judged: datetime
    verdict: str  # tells one giving of a verdict from the next
    format: int = FORMAT

    @property
    def label(self) -> str:
        if not self.incident:
            return "ordinary"
        return "violent" if self.topic == VIOLENCE.id else self.topic

    @property
    def file(self) -> Path:
        return _case_folder(self.case) / f"{self.id}.mp4"


def digest(*names: object) -> str:
    """A short name that is safe for a file."""
    return hashlib.sha256(to_json(names).encode()).hexdigest()[:16]


def folder() -> Path:
    return home("library")


def clips(case: str | None = None) -> list[LibraryClip]:
    """The clips of one case, or all of them, with the newest last."""
    files = _case_folder(case).glob("*.json") if case else folder().glob("*/*.json")
    found = [clip for file in files if file.with_suffix(".mp4").exists() and (clip := _read(file))]
    return sorted(found, key=lambda clip: (clip.judged, clip.id))


def locked(case: str, progress: Progress = silent) -> AbstractContextManager[None]:
    """Hold this while changing a case's clips, since another window may be at it too."""
    return holding(folder() / f".{digest(case)}.lock", "the library", progress)


def add(
    clip: LibraryClip, cut: Callable[[Path], None], vectors: tuple[Samples, Extractor] | None
) -> None:
    """`cut` writes the video to the path that it is given. Only violence has vectors."""
    _case_folder(clip.case).mkdir(mode=0o700, exist_ok=True)
    clip.file.with_suffix(".json").unlink(missing_ok=True)
    with writing(clip.file) as scratch:
        cut(scratch)
        scratch.chmod(0o600)
    if vectors:
        samples, extractor = vectors
        _write(_vectors_file(clip, extractor), pack(samples))
    update(clip)


def update(clip: LibraryClip) -> None:
    _write(clip.file.with_suffix(".json"), to_json(clip).encode())


def delete(clip: LibraryClip) -> None:
    """Delete a clip for good: its verdict does not bring it back, unless it is given again."""
    _deletion_marker(clip).touch(0o600)
    for file in _case_folder(clip.case).glob(f"{clip.id}.*"):
        file.unlink()


def was_deleted(clip: LibraryClip) -> bool:
    """Whether in Affray, or by deleting the video from the folder."""
    if not clip.file.exists() and (left := _read(clip.file.with_suffix(".json"))):
        delete(left)
    return _deletion_marker(clip).exists()


def keep_only(case: str, ids: Collection[str]) -> None:
    """Remove a case's other clips, and any unfinished files."""
    strays = [
        file
        for file in _case_folder(case).glob("*")
        if file.suffix != _DELETED and file.name.partition(".")[0] not in ids
    ]
    for file in sorted(strays, key=lambda file: file.suffix != ".json"):
        file.unlink()


def write_tables() -> list[Path]:
    """Returns the tables that are out of date because another program has them open.

    They only repeat what the clips' own files say, so the next call catches up.
    """
    with holding(folder() / ".labels.lock", "the library"):
        paths = filter(Path.exists, map(_table, DETECTORS))  # a topic may have lost its last clip
        tables: dict[Path, list[LibraryClip]] = {it: [] for it in [_table(VIOLENCE.id), *paths]}
        for clip in clips():
            tables.setdefault(_table(clip.topic), []).append(clip)
        return [path for path, listed in tables.items() if not _write_table(path, listed)]


def update_if_library(data: Path) -> None:
    """Before training on `data`: if it is the library, make sure that its table is up to date."""
    if folder().resolve() in (data.resolve(), data.resolve().parent) and (stale := write_tables()):
        raise AffrayError(
            f"{stale[0]} could not be brought up to date. Close any program that has it open."
        )


def samples_of(clip: LibraryClip, extractor: Extractor) -> Samples:
    """A clip's vectors. For an extractor that has not seen it, the video is described afresh."""
    file = _vectors_file(clip, extractor)
    if file.exists():
        return unpack(file.read_bytes(), Samples, file)
    index = read_index(clip.file)
    with Reader(index) as reader:
        seen = ActionVectors(extractor).read(reader, plan_windows(index))
    samples = Samples(seen.spans + clip.span.start, seen.boxes, seen.vectors, seen.views)
    _write(file, pack(samples))
    return samples


def _case_folder(case: str) -> Path:
    return folder() / digest(case)


def _table(topic: str) -> Path:
    return folder() / ("labels.csv" if topic == VIOLENCE.id else f"labels-{quote(topic, '')}.csv")


def _vectors_file(clip: LibraryClip, extractor: Extractor) -> Path:
    return clip.file.with_suffix(f".{extractor.digest[:16]}.vectors")


def _deletion_marker(clip: LibraryClip) -> Path:
    return _case_folder(clip.case) / f"{digest(clip.mark, clip.id, clip.verdict)}{_DELETED}"


def _read(file: Path) -> LibraryClip | None:
    try:
        return from_versioned_json(file.read_bytes(), LibraryClip, file, [_to_format_2])
    except FileNotFoundError:
        return None


def _to_format_2(clip: dict) -> dict:
    return clip | {"topic": VIOLENCE.id, "incident": clip.get("violent")}


def _write(file: Path, content: bytes) -> None:
    with writing(file) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(content)


def _write_table(path: Path, listed: list[LibraryClip]) -> bool:
    try:
        with writing(path) as scratch:
            scratch.touch(0o600)
            write_csv(scratch, _COLUMNS.split(), map(_row, listed))
    except PermissionError:  # Windows will not replace a file that Excel has open
        return False
    return True


def _row(clip: LibraryClip) -> list[object]:
    # Cameras of one name count as one source across cases, so that none can be in two folds.
    source = f"camera {clip.camera.casefold()}"
    file, box = clip.file.relative_to(folder()).as_posix(), " ".join(map(str, clip.box or ()))
    typed = clip.camera, clip.case_title, clip.reviewer
    return [file, clip.label, source, clip.source_sha256, *clip.span, box, *typed]
