"""The files that 0.1.0 stored, and what it read from them."""

import json
import shutil
from pathlib import Path

FOLDER = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def copy_of(folder):
    """Opening a case upgrades it, so tests work on a copy."""
    return shutil.copytree(FOLDER, folder / "0.1.0")
