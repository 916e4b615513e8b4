"""The labelled clips that verdicts produce, in a folder that `affray train` takes as it is.

Each case has a sub-folder. In it a clip is a video, its vectors, and a JSON file that is written
last. `labels.csv` lists them all.
"""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from affray.core.documents import from_json, pack, to_json, unpack
from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.geometry import Box
from affray.core.places import home
from affray.core.samples import Samples
from affray.core.span import Span
from affray.core.spreadsheet import write_csv
from affray.detect.violence.extractor import Extractor
from affray.detect.windows import plan_windows
from affray.footage.index import read_index
from affray.footage.reader import Reader

FORMAT = 1
_COLUMNS = "file label source source_sha256 from to box camera case reviewer"
_DELETED = ".deleted"


@dataclass(frozen=True)
class LibraryClip:
    id: str
    violent: bool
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
        return "violent" if self.violent else "ordinary"

    @property
    def file(self) -> Path:
        return _shelf(self.case) / f"{self.id}.mp4"


def digest(*names: object) -> str:
    """A short name that is safe for a file."""
    return hashlib.sha256(to_json(names).encode()).hexdigest()[:16]


def folder() -> Path:
    return home("library")


def clips(case: str | None = None) -> list[LibraryClip]:
    """The clips of one case, or all of them, with the newest last."""
    files = _shelf(case).glob("*.json") if case else folder().glob("*/*.json")
    found = [clip for file in files if file.with_suffix(".mp4").exists() and (clip := _read(file))]
    return sorted(found, key=lambda clip: (clip.judged, clip.id))


def locked(case: str) -> FileLock:
    """Hold this while changing a case's clips, since another window may be at it too."""
    return FileLock(folder() / f".{digest(case)}.lock")


def add(
    clip: LibraryClip, cut: Callable[[Path], None], samples: Samples, extractor: Extractor
) -> None:
    """`cut` writes the video to the path that it is given."""
    _shelf(clip.case).mkdir(mode=0o700, exist_ok=True)
    clip.file.with_suffix(".json").unlink(missing_ok=True)
    with writing(clip.file) as scratch:
        cut(scratch)
        scratch.chmod(0o600)
    _write(_vectors_file(clip, extractor), pack(samples))
    update(clip)


def update(clip: LibraryClip) -> None:
    _write(clip.file.with_suffix(".json"), to_json(clip).encode())


def delete(clip: LibraryClip) -> None:
    """Delete a clip for good: its verdict does not bring it back, unless it is given again."""
    _tombstone(clip).touch(0o600)
    for file in _shelf(clip.case).glob(f"{clip.id}.*"):
        file.unlink()


def was_deleted(clip: LibraryClip) -> bool:
    """Whether in Affray, or by deleting the video from the folder."""
    if not clip.file.exists() and (left := _read(clip.file.with_suffix(".json"))):
        delete(left)
    return _tombstone(clip).exists()


def keep_only(case: str, ids: Collection[str]) -> None:
    """Remove a case's other clips, and whatever a kill left."""
    strays = [
        file
        for file in _shelf(case).glob("*")
        if file.suffix != _DELETED and file.name.partition(".")[0] not in ids
    ]
    for file in sorted(strays, key=lambda file: file.suffix != ".json"):
        file.unlink()


def write_table() -> None:
    with FileLock(folder() / ".labels.lock"), writing(folder() / "labels.csv") as scratch:
        scratch.touch(0o600)
        write_csv(scratch, _COLUMNS.split(), map(_row, clips()))


def samples_of(clip: LibraryClip, extractor: Extractor) -> Samples:
    """A clip's vectors. For an extractor that has not seen it, the video is described afresh."""
    file = _vectors_file(clip, extractor)
    if file.exists():
        return unpack(file.read_bytes(), Samples, file)
    from affray.detect.violence.describe import describe  # slow to import, and seldom needed

    index = read_index(clip.file)
    with Reader(index) as reader:
        seen = describe(reader, plan_windows(index), extractor)
    samples = Samples(seen.spans + clip.span.start, seen.boxes, seen.vectors, seen.views)
    _write(file, pack(samples))
    return samples


def _shelf(case: str) -> Path:
    return folder() / digest(case)


def _vectors_file(clip: LibraryClip, extractor: Extractor) -> Path:
    return clip.file.with_suffix(f".{extractor.digest[:16]}.vectors")


def _tombstone(clip: LibraryClip) -> Path:
    return _shelf(clip.case) / f"{digest(clip.mark, clip.id, clip.verdict)}{_DELETED}"


def _read(file: Path) -> LibraryClip | None:
    try:
        clip = from_json(file.read_bytes(), LibraryClip, file)
    except FileNotFoundError:
        return None
    if clip.format > FORMAT:
        raise AffrayError(f"{file} was written by a newer Affray. Update Affray to use it.")
    return clip


def _write(file: Path, content: bytes) -> None:
    with writing(file) as scratch:
        scratch.touch(0o600)
        scratch.write_bytes(content)


def _row(clip: LibraryClip) -> list[object]:
    # By name, across cases: taking two cameras for one is safe, but the reverse flatters tests.
    source = f"camera {clip.camera.casefold()}"
    file, box = clip.file.relative_to(folder()).as_posix(), " ".join(map(str, clip.box or ()))
    typed = clip.camera, clip.case_title, clip.reviewer
    return [file, clip.label, source, clip.source_sha256, *clip.span, box, *typed]
