"""Saving a copy of a case with its footage, for a colleague."""

import re
import shutil
from contextlib import closing
from pathlib import Path

from affray.case import alerts, intake, models
from affray.case.records import Presence, Recording
from affray.case.store import FOOTAGE, Store
from affray.core.errors import AffrayError
from affray.core.progress import Progress, part, silent
from affray.export.destination import check_folder, new_folder
from affray.export.masters import copy_master
from affray.review.continuity import COPIED
from affray.review.session import Review
from affray.workflows.exporting import check_sources, logged_export


def files_of(review: Review) -> list[Recording]:
    """One recording for each file, without the lost originals of files that were added again."""
    records = review.case.refresh()
    firsts = (it for it in records.recordings.values() if it.first is None)
    return [it for it in firsts if it.id not in records.replaced]


def save_with_footage(review: Review, folder: Path, progress: Progress = silent) -> list[Path]:
    """Returns the files that are missing, and so are not in the copy."""
    check_folder(folder)
    case = review.case
    if case.folder is None or folder.resolve().is_relative_to(case.folder.resolve()):
        raise AffrayError("Save the copy outside the case's own folder.")
    intake.check_all(case)
    missing = [it.path for it in files_of(review) if it.presence is Presence.MISSING]
    keys = [it.id for it in files_of(review) if it.presence is not Presence.MISSING]
    check_sources(review, keys, part(progress, 0, 0.3))
    with logged_export(review, "case copy", folder) as logged, new_folder(folder) as scratch:
        for done, recording in enumerate(map(case.recording, keys)):
            step = part(part(progress, 0.3, 1), done / len(keys), (done + 1) / len(keys))
            copy_master(recording, scratch / FOOTAGE / _place_of(recording, case.folder), step)
        case.scans.copy_to(scratch)
        case.copy_to(scratch)
        for name in (models.FOLDER, alerts.PICTURES):
            if (case.folder / name).is_dir():
                shutil.copytree(case.folder / name, scratch / name)
        logged.update(recordings=keys, missing=len(missing))
        with closing(Store(scratch)) as copy:
            copy.log(COPIED, **logged)
    return missing


def _place_of(recording: Recording, case: Path) -> Path:
    """Its folders are kept, since they may name its camera and its date."""
    path = recording.path
    if path.is_relative_to(case / FOOTAGE):
        return path.relative_to(case / FOOTAGE)
    return Path(re.sub(r"\W+", "-", path.drive).strip("-"), *path.parts[1:])
