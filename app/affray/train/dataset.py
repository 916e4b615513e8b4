"""Labelled clips, from a labels.csv or from a folder with a sub-folder for each label."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from affray.core.errors import AffrayError
from affray.footage.discover import discover

VIOLENT = {"violent", "violence", "fight", "fights", "incident"}
ORDINARY = {"ordinary", "normal", "falsealarm"} | {
    prefix + word for prefix in ("no", "non", "not") for word in VIOLENT
}
USES = {"": False, "train": False, "test": True}


class LabelledClip(NamedTuple):
    path: Path
    name: str  # as the data set calls it
    violent: bool
    source: str  # clips that share a camera or an upload stay in the same fold
    collection: str = ""  # the `set` that it is reported under
    test: bool = False  # never fitted to
    cctv: bool = True  # looks like users' footage, so it sets the threshold
    fixed: bool = True  # from a camera that stays put


def read_dataset(path: Path) -> list[LabelledClip]:
    table = path / "labels.csv" if path.is_dir() else path
    if table.is_file():
        clips = list(_from_table(table))
    elif path.is_dir():
        clips = list(_from_folders(path))
    else:
        raise AffrayError(f"There is no file or folder at {path}.")
    if not clips:
        raise AffrayError(
            f"{path} has no labelled clips. Give a labels.csv, or a folder whose sub-folders "
            "are named for their label, such as violent and ordinary, or Fight and NonFight."
        )
    return _without_duplicates(clips)


def _label(text: str) -> bool | None:
    word = re.sub(r"[\W_]", "", text.casefold())
    return True if word in VIOLENT else False if word in ORDINARY else None


def _from_folders(root: Path) -> Iterator[LabelledClip]:
    for path in discover([root]).recordings:
        name = path.relative_to(root.absolute())
        folders = [folder.casefold() for folder in name.parent.parts]
        labels = [label for folder in folders if (label := _label(folder)) is not None]
        if not labels:
            raise AffrayError(f"{name} is in no folder that names a label, such as violent.")
        # Public sets cut one upload into name_0, name_1 and so on.
        upload = re.fullmatch(r"(.+)_\d+", path.stem)
        source = upload[1] if upload and len(upload[1]) > 2 else name.as_posix()
        test = not {"test", "val", "validation"}.isdisjoint(folders)
        yield LabelledClip(path, name.as_posix(), labels[-1], source, test=test)


def _from_table(table: Path) -> Iterator[LabelledClip]:
    for line, row in _rows(table):
        where = f"{table}, line {line}"
        violent, use = _label(row.get("label", "")), row.get("use", "").casefold()
        if not row.get("file"):
            raise AffrayError(f"{where}: no file is named.")
        if violent is None:
            raise AffrayError(f"{where}: '{row.get('label', '')}' is not violent or ordinary.")
        if use not in USES:
            raise AffrayError(f"{where}: the use '{row['use']}' is not train or test.")
        name = PureWindowsPath(row["file"]).as_posix()
        source = row.get("source", "").casefold() or name
        view = row.get("view", "").casefold()
        cctv, fixed = view in ("", "cctv"), view in ("", "cctv", "staged")
        yield LabelledClip(
            table.parent / name, name, violent, source, row.get("set", ""), USES[use], cctv, fixed
        )


def _rows(table: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The non-empty rows with their line numbers. The delimiter is found from the header."""
    try:
        lines = table.read_text(encoding="utf-8-sig").splitlines(keepends=True)
        for delimiter in ",;\t":
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            for cells in reader:
                header = [cell.strip().casefold() for cell in cells]
                if {"file", "label"} <= set(header):
                    for cells in reader:
                        row = dict(zip(header, map(str.strip, cells), strict=False))
                        if any(row.values()):
                            yield reader.line_num, row
                    return
    except (UnicodeDecodeError, csv.Error) as error:
        raise AffrayError(f"{table} is not a table in UTF-8. Save it as 'CSV UTF-8'.") from error
    raise AffrayError(f"{table} has no header row with the columns 'file' and 'label'.")


def _without_duplicates(clips: list[LabelledClip]) -> list[LabelledClip]:
    first: dict[Path, LabelledClip] = {}
    for clip in clips:
        if first.setdefault(clip.path, clip) != clip:
            raise AffrayError(f"{clip.name} is listed twice, and the two rows differ.")
    return list(first.values())
