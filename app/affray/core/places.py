"""Where Affray keeps things."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout has them at its top.
_SHIPPED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]

RESOURCES = _SHIPPED / "resources"
SHIPPED_MODEL = _SHIPPED / "trained_models" / "default.npz"


def home(folder: str) -> Path:
    """A folder for the user's own data, such as `cache` or `library`, that only they can read."""
    root = os.environ.get("AFFRAY_HOME") or platformdirs.user_data_dir("affray", appauthor=False)
    path = Path(root).absolute() / folder
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
