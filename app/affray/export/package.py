"""Sealing a package with a signed list of hashes that standard tools read, and checking it."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from affray.case.audit import Entry
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.places import RESOURCES
from affray.core.progress import Progress, part, silent
from affray.export.consistency import LOG, inconsistencies
from affray.export.signing import SigningKey, signer_of

LIST = "SHA256SUMS"
SIGNATURE = f"{LIST}.sig"
SIGNERS = "allowed_signers"
_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")


class Differences(NamedTuple):
    listed: int
    seal: str  # the hash of the list itself
    fingerprint: str | None  # of the key that signed the list; None without a good signature
    changed: list[str]
    missing: list[str]
    added: list[str]
    faults: list[str]  # of the signature, the log and the tables

    @property
    def intact(self) -> bool:
        return not (self.changed or self.missing or self.added or self.faults)

    def lines(self) -> list[str]:
        """A line for each difference, or one to say that there is none."""
        kinds = {"changed": self.changed, "missing": self.missing, "added": self.added}
        files = [f"{kind}: {name}" for kind, names in kinds.items() for name in names]
        whole = f"All {self.listed} files are as listed, and no file has been added."
        return [*files, *self.faults] or [whole, "The log, the tables and the files agree."]

    def origin(self) -> list[str]:
        """What to compare with the sender's word."""
        unsigned = "It is unsigned, so nothing in it shows who made it."
        signed = f"Signed with the key {self.fingerprint}" if self.fingerprint else unsigned
        return [signed, f"{LIST} has the SHA-256 {self.seal}"]


def seal(folder: Path, log: Sequence[Entry], key: SigningKey, progress: Progress = silent) -> str:
    """Add the log, a guide, the list of hashes and its signature. Returns the list's hash."""
    _write_lines(folder / LOG, (entry.text for entry in log))
    _write_lines(folder / SIGNERS, [key.public.allowed_signer])
    shutil.copyfile(RESOURCES / "report-readme.txt", folder / "README.txt")
    hashes = _hashes(_files(folder), progress)
    _write_lines(folder / LIST, (f"{digest}  {name}" for name, digest in hashes.items()))
    (folder / SIGNATURE).write_bytes(key.sign((folder / LIST).read_bytes()))
    for path in [*_files(folder).values(), folder / LIST]:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    return sha256(folder / LIST)


def verify(folder: Path, progress: Progress = silent, *, key: str | None = None) -> Differences:
    """`key` is the fingerprint to expect. No file outside the folder is read."""
    listed, files = _read_list(folder), _files(folder)
    plain = {name: path for name, path in files.items() if path.is_file() and not path.is_symlink()}
    hashes = _hashes({name: path for name, path in plain.items() if name in listed}, progress)
    signature = plain[SIGNATURE].read_bytes() if SIGNATURE in plain else b""
    signer = signer_of((folder / LIST).read_bytes(), signature)
    fingerprint, faults = signer.fingerprint if signer else None, []
    if files.pop(SIGNATURE, None) and not signer:
        faults.append(f"{SIGNATURE} is not a good signature of {LIST}.")
    if key is not None and key != fingerprint:
        faults.append(f"It is not signed with the key that was expected, {key}")
    return Differences(
        listed=len(listed),
        seal=sha256(folder / LIST),
        fingerprint=fingerprint,
        changed=[name for name in files if name in listed and hashes.get(name) != listed[name]],
        missing=[name for name in listed if name not in files],
        added=[name for name in files if name not in listed],
        faults=[*faults, *inconsistencies(folder, hashes, fingerprint)],
    )


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def _read_list(folder: Path) -> dict[str, str]:
    path = folder / LIST
    if not path.is_file():
        raise AffrayError(f"{folder} is not a package, or its {LIST} is missing.")
    listed: dict[str, str] = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        match = _LINE.fullmatch(line)
        if not match or match[2] in listed:
            raise AffrayError(f"{path} was changed: line {number} is malformed or repeats a file.")
        listed[match[2]] = match[1]
    if not listed:
        raise AffrayError(f"{path} was changed: it lists no files.")
    return listed


def _files(folder: Path) -> dict[str, Path]:
    return {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path != folder / LIST and (path.is_symlink() or not path.is_dir())
    }


def _hashes(files: dict[str, Path], progress: Progress) -> dict[str, str]:
    return {
        name: sha256(path, part(progress, done / len(files), (done + 1) / len(files)))
        for done, (name, path) in enumerate(files.items())
    }
