"""Exporting a whole case: its report, its tables, or a package with clips and stills as well."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from affray.case import intake
from affray.case.audit import Entry
from affray.case.integrity import alterations
from affray.case.records import Mark, MarkKind, Presence, Recording
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.core.runs import overlap
from affray.core.timecode import format_time
from affray.export import gate, masters, package, stills
from affray.export.clips import Clip, plan_clips
from affray.export.consistency import ASSEMBLED
from affray.export.destination import Destination, check_folder, new_folder
from affray.export.dossier import CompilationRow, Dossier, ExportRow, MasterRow, write_tables
from affray.export.exhibit import PLAIN, UNCHECKED, Excerpt, Exhibit, Style
from affray.export.identification import with_identification
from affray.export.kept import kept_shot, with_untouched
from affray.export.privacy import Privacy
from affray.export.redaction import RedactionMode
from affray.export.report import write_report
from affray.export.signing import SigningKey
from affray.export.strips import camera_strips
from affray.export.tables import MarkLabel, ReportTables, source_labels
from affray.review.identifying import kept_stills
from affray.review.sequence import EVENT_KINDS
from affray.review.session import Review
from affray.workflows.exporting import (
    case_exhibit,
    check_sources,
    clip_details,
    logged_export,
    source_paths,
)


class Packaged(NamedTuple):
    seal: str  # the SHA-256 of its SHA256SUMS, by which a recipient can tell that it is this one
    dossier: Dossier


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
    with logged_export(review, "report", to.path) as logged:
        draft = _Draft(review, hashed, redacted)
        clips = list(draft.logged_clips())
        dossier = draft.dossier(clips, [draft.row(*shot) for shot in draft.shots])
        dossier = replace(dossier, compilations=list(_compilations_in(draft.log)))
        with to.file() as scratch:
            draft.write_report(scratch, dossier, part(progress, 0.3, 1))
            if tables:
                with logged_export(review, "tables", tables), new_folder(tables) as folder:
                    write_tables(dossier, folder)
            logged.update(sha256=sha256(scratch), redacted=dossier.case.redacted)
            logged.update(redaction=dossier.case.redaction)
    return dossier


def export_package(
    review: Review,
    folder: Path,
    style: Style = PLAIN,
    progress: Progress = silent,
    *,
    full_log: bool = False,
    with_masters: bool = False,
) -> Packaged:
    """Without `full_log`, folders, computer accounts and earlier notes are withheld throughout."""
    check_folder(folder)
    key = SigningKey()
    hashed = _check_case(review, part(progress, 0, 0.2), whole=True)
    with logged_export(review, "package", folder) as logged, new_folder(folder) as scratch:
        draft = _Draft(review, hashed, style.redacted, withhold=not full_log)
        for name in ("clips", "stills", "tables"):
            (scratch / name).mkdir()
        clips, details = draft.write_clips(scratch, style, part(progress, 0.2, 0.8))
        pictures = list(draft.write_stills(scratch, style, part(progress, 0.8, 0.9)))
        copies = draft.write_masters(scratch, part(progress, 0.9, 0.92)) if with_masters else []
        logged.update(masters=[{"path": row.name, "sha256": row.sha256} for row in copies])
        logged.update(clips=details, key=key.public.fingerprint, full_log=full_log)
        logged.update(redaction=draft.redaction)
        hashes = [{"path": row.name, "sha256": row.sha256} for row in pictures]
        draft.log = review.case.log_and_read(ASSEMBLED, **logged, stills=hashes)
        dossier = replace(draft.dossier(clips, pictures, key.public.fingerprint), masters=copies)
        draft.write_report(scratch / "report.pdf", dossier, part(progress, 0.92, 0.97))
        write_tables(dossier, scratch / "tables")
        log = draft.log if full_log else Privacy(draft.log).log(draft.log)
        logged.update(sha256=package.seal(scratch, log, key, part(progress, 0.97, 1)))
    return Packaged(logged["sha256"], dossier)


def _check_case(review: Review, progress: Progress, *, whole: bool) -> set[str]:
    """Hash the sources that give pictures and any in doubt, or else the `whole` case.

    A file that changed and was added again is checked as the new recording, and not as the old.
    """
    intake.check_all(review.case)
    records = review.case.records
    marks = [mark for mark in records.marks.values() if mark.kind in EVENT_KINDS]
    pictured = {piece.recording for mark in marks for piece in mark.parts}
    pictured |= {still.recording for still in kept_stills(records).values()}

    def wanted(recording: Recording) -> bool:
        if recording.id in records.replaced:
            return False
        if recording.presence is Presence.MISSING:
            return whole and recording.id in pictured
        in_doubt = recording.presence is Presence.CHANGED or intake.needs_hash(recording)
        return whole or in_doubt or recording.id in pictured

    keys = [key for key, recording in records.recordings.items() if wanted(recording)]
    check_sources(review, keys, progress)
    return set(keys)


class _Draft:
    """A case at one moment, with the frames of each incident and bookmark."""

    def __init__(
        self, review: Review, hashed: set[str], redacted: bool, *, withhold: bool = False
    ) -> None:
        self._board, self._hashed = review.refresh(), hashed
        self._tables = ReportTables(self._board)
        self._alterations = alterations(review.case)
        self.log = review.case.entries()
        self._aliases = Privacy(self.log)
        self._privacy = privacy = self._aliases if withhold else None

        @cache
        def exhibit(recording: str) -> Exhibit:
            found = case_exhibit(review, recording, redacted=redacted, pointers=True)
            if privacy:  # a caption shows these two
                camera, reference = map(privacy.name, (found.camera, found.reference))
                return replace(found, camera=camera, reference=reference)
            return found

        def at_hand(key: str, frames: range) -> bool:
            """Only an altered case has a mark on frames that its recording lacks."""
            count = len(exhibit(key).index.times) if key in hashed else 0
            return 0 <= frames.start < frames.stop <= count

        self._subjects = {
            label: [Excerpt(exhibit(piece.recording), piece.frames) for piece in mark.parts]
            for label, mark in self._tables.marks.items()
            if mark.kind in EVENT_KINDS
            and all(at_hand(it.recording, it.frames) for it in mark.parts)
        }
        self.shots = [
            (label, shot)
            for label, subject in self._subjects.items()
            for shot in _pictures_of(self._tables.marks[label], subject)
        ]
        self.shots += [
            (MarkLabel(label, 1, 1), shot)
            for label, still in kept_stills(self._board.inputs.records).items()
            if at_hand(still.recording, still.path.frames)
            for shot in with_untouched(kept_shot(still, exhibit(still.recording)))
        ]
        self._stored_index = review.case.scans.index
        self._shown = [shot for _, shot in self.shots]  # and the clips, once they are planned
        self.redaction = self._shown[0].mode if self._shown else RedactionMode.NONE

    def dossier(
        self, clips: list[ExportRow], pictures: list[ExportRow], signing_key: str | None = None
    ) -> Dossier:
        has_boxes = any(excerpt.masks for excerpt in self._shown)
        dossier = self._tables.dossier(
            self.log, self._hashed, self._alterations, redacted=has_boxes
        )
        records = self._board.inputs.records
        dossier = with_identification(dossier, records, self._tables, self._stored_index)
        case = replace(dossier.case, signing_key=signing_key, redaction=self.redaction)
        if self._privacy:
            case = replace(case, withheld=True, log_hash=case.shared_log_hash)
        dossier = replace(dossier, case=case, clips=clips, stills=pictures)
        return self._privacy.rows(dossier) if self._privacy else dossier

    def row(
        self,
        label: MarkLabel,
        excerpt: Excerpt,
        name: str | None = None,
        digest: str | None = None,
        form: str = "",
    ) -> ExportRow:
        return ExportRow(
            label=label.label,
            view=label.view,
            **self._tables.where(excerpt.exhibit.recording, excerpt.span),
            first_frame=excerpt.frames[0],
            last_frame=excerpt.frames[-1],
            name=name,
            sha256=digest,
            form=form or ", ".join(["redacted"] * bool(excerpt.masks) + excerpt.alterations),
        )

    def write_report(self, path: Path, dossier: Dossier, progress: Progress) -> None:
        shots = [shot for _, shot in self.shots]
        strips = camera_strips(self._board, self._tables.marks)
        strips = self._privacy.rows(strips) if self._privacy else strips
        write_report(path, dossier, strips, shots, progress)
        gate.check(self._shown)  # another window may have added a box since the first clip

    def write_clips(
        self, folder: Path, style: Style, progress: Progress
    ) -> tuple[list[ExportRow], list[dict[str, Any]]]:
        """Returns their rows, and what the log is to keep of each."""
        planned = [
            (label, self._clip_name(label, place if len(clips) > 1 else 0, clip), clip)
            for label, subject in self._subjects.items()
            for clips in [plan_clips(subject, style)]
            for place, clip in enumerate(clips, 1)
        ]
        planned = [(label, *it) for label, name, clip in planned for it in _versions(name, clip)]
        self._shown += [excerpt for *_, clip in planned for excerpt in clip.excerpts]
        gate.check(self._shown)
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
        counts = Counter[MarkLabel]()
        encode = partial(stills.png, caption=style.caption)
        files = stills.render([shot for _, shot in self.shots], encode, progress)
        for (label, shot), png in zip(self.shots, files, strict=True):
            counts[label] += 1
            name = f"stills/{_file_name(label, counts[label])}.png"
            (folder / name).write_bytes(png)
            yield self.row(label, shot, name, sha256(folder / name))

    def write_masters(self, folder: Path, progress: Progress) -> list[MasterRow]:
        """Each file that is at hand, under the label of its first recording."""
        recordings = (self._board.sources[key].recording for key in self._board.timeline.slots)
        files = [it for it in recordings if it.id in self._hashed and it.first is None]
        labels, rows = source_labels(self._board), []
        for done, recording in enumerate(files):
            label, path = labels[recording.id], recording.path
            stem, suffix = (masters.plain_name(it)[:100] for it in (path.stem, path.suffix))
            name = f"{masters.FOLDER}/{label}/{stem or label}.{suffix}".removesuffix(".")
            step = part(progress, done / len(files), (done + 1) / len(files))
            masters.copy_master(recording, folder / name, step)
            rows.append(MasterRow(label, name, recording.sha256 or ""))
        return rows

    def _clip_name(self, label: MarkLabel, place: int, clip: Clip) -> str:
        """Such as `clips/incident-003_Yard_2026-03-14_09-30-05.mp4`."""
        exhibit, start = clip.excerpts[0].exhibit, clip.excerpts[0].span.start
        # Even with the full log, since a later package's log repeats this name.
        camera = masters.plain_name(self._aliases.name(exhibit.camera))[:40]
        if exhibit.clock:
            time = f"{exhibit.clock.corrected(start):%Y-%m-%d_%H-%M-%S}"
        else:
            time = format_time(start, millis=False).replace(":", "-")
        return f"clips/{'_'.join(filter(None, [_file_name(label, place), camera, time]))}.mp4"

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


def _pictures_of(mark: Mark, subject: Sequence[Excerpt]) -> list[Excerpt]:
    """Those that the reviewer chose, or else some that are spread over it."""
    exhibits = {excerpt.exhibit.recording: excerpt.exhibit for excerpt in subject}
    chosen = [Excerpt(exhibits[it.recording], it.frames) for it in mark.pictures_within]
    readable = [shot for shot in chosen if shot.readable()]
    return readable or stills.telling_frames(subject, from_first=mark.kind is MarkKind.BOOKMARK)


def _versions(name: str, clip: Clip) -> Iterator[tuple[str, Clip]]:
    """Pointers cover part of the picture, so a package also has the clip without them."""
    yield name, clip.untouched()
    if clip.has_pointers:
        yield f"{name.removesuffix('.mp4')}-pointers.mp4", clip


def _clips_in(log: Sequence[Entry]) -> Iterable[dict[str, Any]]:
    """Each once, however often the same file was written. An altered entry is not believed."""
    clips = []
    for fields in (entry.fields for entry in log if entry.intact):
        if fields["action"] == "export clip":
            clips.append(fields["details"])
        elif fields["action"] == "export package":
            clips += fields["details"]["clips"]
    return {clip["sha256"]: clip for clip in clips}.values()


def _compilations_in(log: Sequence[Entry]) -> Iterator[CompilationRow]:
    for fields in (entry.fields for entry in log if entry.intact):
        if fields["action"] == "export compilation":
            made = fields["details"]
            written = datetime.fromisoformat(fields["at"]).isoformat(" ", "seconds")
            hashes = made["sha256"], made["table_sha256"]
            form = _form(made | {"original": False, "caption": True})
            yield CompilationRow(Path(made["path"]).name, written, *hashes, form)


def _form(clip: dict[str, Any]) -> str:
    words = [
        "the recorder's own video" if clip["original"] else "re-encoded",
        "redacted" * clip["redacted"],
        UNCHECKED * clip.get("unchecked", False),
        "unredacted" * (clip.get("redaction") == RedactionMode.IGNORED),
        "with pointers" * clip.get("pointers", False),
        "captioned" * clip["caption"],
        "sound removed" * (not clip["sound"]),
        "sound partly muted" * clip.get("muted", False),
    ]
    return ", ".join(filter(None, words))


def _file_name(label: MarkLabel, place: int) -> str:
    """Such as `incident-003-2`: plain ASCII, which every checksum tool and file system takes."""
    kind, number = label.label.lower().split()
    view = f"-view-{label.view}" if label.views > 1 else ""
    return f"{kind}-{int(number):03}{view}" + (f"-{place}" if place else "")
