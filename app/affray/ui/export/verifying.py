"""Checking an evidence package against its signed list of hashes."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from affray.export import package
from affray.ui.messages import complain, first_lines, inform
from affray.ui.tasks import run_task


def verify(parent: QWidget, folder: Path) -> None:
    def show(found: package.Differences) -> None:
        paragraphs = [first_lines(found.lines(), 20)]
        if found.fingerprint:
            paragraphs.append("Compare the key below with the one that the sender gave you.")
        words = "\n\n".join([*paragraphs, *found.origin()])
        if found.intact:
            inform(parent, words, "The package is intact")
        else:
            complain(parent, words, "The package has been altered")

    run_task(parent, f"Verifying {folder.name}", partial(package.verify, folder), show)
