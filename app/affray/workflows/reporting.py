"""Exporting a whole case: its report, its tables, or a package with clips and stills as well."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from affray.case import intake
from affray.case.audit import Entry
from affray.case.records import MarkKind, Presence, Recording
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.export import package, stills
from affray.export.clips import plan_clips
from affray.export.destination import Destination, check_folder, new_folder
from affray.export.dossier import Dossier, ExportRow, write_tables
from affray.export.exhibit import PLAIN, Excerpt, Style
from affray.export.redaction import overlap
from affray.export.report import write_report
from affray.export.tables import ReportTables
from affray.review.session import Review
from affray.workflows.exporting import (
    case_exhibit,
    check_sources,
    clip_details,
    log_export,
    source_paths,
)

_PICTURED = (MarkKind.INCIDENT, MarkKind.BOOKMARK)


def export_report(
    review: Review,
    to: Destination,
    progress: Progress = silent,
    *,
    tables: Path | None = None,
    redacted: bool = True,
) -> Dossier:
    """The clips that it names are those exported so far. A missing source goes without pictures."""
    to.check([".pdf"], source_paths(review))
    if tables:
        check_folder(tables)
    hashed = _check_case(review, part(progress, 0, 0.3), whole=False)
    draft = _Draft(review, hashed, redacted)
    clips = list(draft.logged_clips())
    dossier = draft.dossier(clips, [draft.row(*shot) for shot in draft.shots])
    with to.file() as scratch, ExitStack() as stack:
        draft.write_report(scratch, dossier, part(progress, 0.3, 1))
        if tables:
            write_tables(dossier, stack.enter_context(new_folder(tables)))
        log_export(review, "report", to.path, sha256(scratch), redacted=dossier.case.redacted)
    return dossier


def export_package(
    review: Review, folder: Path, style: Style = PLAIN, progress: Progress = silent
) -> str:
    """Returns the SHA-256 of its SHA256SUMS, by which a recipient can tell that it is this one."""
    check_folder(folder)
    hashed = _check_case(review, part(progress, 0, 0.2), whole=True)
    draft = _Draft(review, hashed, style.redacted)
    with new_folder(folder) as scratch:
        for name in ("clips", "stills", "tables"):
            (scratch / name).mkdir()
        clips, details = draft.write_clips(scratch, style, part(progress, 0.2, 0.8))
        pictures = list(draft.write_stills(scratch, style, part(progress, 0.8, 0.9)))
        review.case.log("package assembled", path=folder.absolute(), clips=details)
        draft.log = review.case.entries()
        dossier = draft.dossier(clips, pictures)
        draft.write_report(scratch / "report.pdf", dossier, part(progress, 0.9, 0.97))
        write_tables(dossier, scratch / "tables")
        seal = package.seal(scratch, draft.log, part(progress, 0.97, 1))
        log_export(review, "package", folder, seal, clips=details)
    return seal


def _check_case(review: Review, progress: Progress, *, whole: bool) -> set[str]:
    """Hash the sources that give pictures and any in doubt, or else the `whole` case."""
    intake.check_all(review.case)
    records = review.case.records
    marks = [mark for mark in records.marks.values() if mark.kind in _PICTURED]
    pictured = {piece.recording for mark in marks for piece in mark.parts}

    def wanted(recording: Recording) -> bool:
        if recording.presence is Presence.MISSING:
            return whole and recording.id in pictured
        in_doubt = recording.presence is Presence.CHANGED or intake.needs_hash(recording)
        return whole or in_doubt or recording.id in pictured

    keys = [key for key, recording in records.recordings.items() if wanted(recording)]
    check_sources(review, keys, progress)
    return set(keys)


class _Draft:
    """A case at one moment, with the frames of each incident and bookmark."""

    def __init__(self, review: Review, hashed: set[str], redacted: bool) -> None:
        self._tables, self._hashed = ReportTables(review.refresh()), hashed
        self.log = review.case.entries()
        exhibit = cache(partial(case_exhibit, review, redacted=redacted))
        self._subjects = {
            label: [Excerpt(exhibit(piece.recording), piece.frames) for piece in mark.parts]
            for label, mark in self._tables.marks.items()
            if mark.kind in _PICTURED and all(piece.recording in hashed for piece in mark.parts)
        }
        excerpts = [excerpt for subject in self._subjects.values() for excerpt in subject]
        for excerpt in excerpts:
            excerpt.check_redaction()
        self._redacted = any(excerpt.masks for excerpt in excerpts)
        self.shots = [
            (label, shot)
            for label, subject in self._subjects.items()
            for shot in stills.telling_frames(subject)
        ]

    def dossier(self, clips: list[ExportRow], pictures: list[ExportRow]) -> Dossier:
        dossier = self._tables.dossier(self.log, self._hashed, redacted=self._redacted)
        return replace(dossier, clips=clips, stills=pictures)

    def row(
        self,
        label: str,
        excerpt: Excerpt,
        name: str | None = None,
        digest: str | None = None,
        form: str = "",
    ) -> ExportRow:
        return ExportRow(
            label=label,
            **self._tables.where(excerpt.exhibit.recording, excerpt.span),
            first_frame=excerpt.frames[0],
            last_frame=excerpt.frames[-1],
            name=name,
            sha256=digest,
            form=form or "redacted" * bool(excerpt.masks),
        )

    def write_report(self, path: Path, dossier: Dossier, progress: Progress) -> None:
        shots = [shot for _, shot in self.shots]
        write_report(path, dossier, self._tables.strips(), shots, progress)

    def write_clips(
        self, folder: Path, style: Style, progress: Progress
    ) -> tuple[list[ExportRow], list[dict[str, Any]]]:
        """Returns their rows, and what the log is to keep of each."""
        planned = [
            (label, f"clips/{_file_name(label, place if len(clips) > 1 else 0)}.mp4", clip)
            for label, subject in self._subjects.items()
            for clips in [plan_clips(subject, style)]
            for place, clip in enumerate(clips, 1)
        ]
        rows, logged = [], []
        for done, (label, name, clip) in enumerate(planned):
            step = part(progress, done / len(planned), (done + 1) / len(planned))
            clip.write(folder / name, progress=step)
            details = {"path": name, "sha256": sha256(folder / name), **clip_details(clip)}
            form = _form(details)
            rows += [self.row(label, it, name, details["sha256"], form) for it in clip.excerpts]
            logged.append(details)
        return rows, logged

    def write_stills(self, folder: Path, style: Style, progress: Progress) -> Iterator[ExportRow]:
        counts = Counter[str]()
        encode = partial(stills.png, caption=style.caption)
        files = stills.render([shot for _, shot in self.shots], encode, progress)
        for (label, shot), png in zip(self.shots, files, strict=True):
            counts[label] += 1
            name = f"stills/{_file_name(label, counts[label])}.png"
            (folder / name).write_bytes(png)
            yield self.row(label, shot, name, sha256(folder / name))

    def logged_clips(self) -> Iterator[ExportRow]:
        """The clips exported so far, under each incident or bookmark of which they show a part."""
        by_recording = defaultdict(list)
        for label, subject in self._subjects.items():
            for excerpt in subject:
                by_recording[excerpt.exhibit.recording].append((label, excerpt))
        for clip in _clips_in(self.log):
            name, form = Path(clip["path"]).name, _form(clip)
            for piece in clip["frames"]:
                frames = range(piece["first"], piece["stop"])
                for label, excerpt in by_recording[piece["recording"]]:
                    if overlap(frames, excerpt.frames):
                        shown = replace(excerpt, frames=frames)
                        yield self.row(label, shown, name, clip["sha256"], form)


def _clips_in(log: Sequence[Entry]) -> Iterable[dict[str, Any]]:
    """Each once, however often the same file was written."""
    clips = []
    for fields in (entry.fields for entry in log):
        if fields["action"] == "export clip":
            clips.append(fields["details"])
        elif fields["action"] == "export package":
            clips += fields["details"]["clips"]
    return {clip["sha256"]: clip for clip in clips}.values()


def _form(clip: dict[str, Any]) -> str:
    words = [
        "the recorder's own video" if clip["original"] else "re-encoded",
        "redacted" * clip["redacted"],
        "captioned" * clip["caption"],
        "sound removed" * (not clip["sound"]),
    ]
    return ", ".join(filter(None, words))


def _file_name(label: str, place: int) -> str:
    """Such as `incident-003-2`: plain ASCII, which every checksum tool and file system takes."""
    kind, number = label.lower().split()
    return f"{kind}-{int(number):03}" + (f"-{place}" if place else "")
