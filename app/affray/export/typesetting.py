"""Running Typst on the templates in `resources/`.

Data goes in as JSON, which a template only ever shows as text: no name or note is read as markup.
"""

import json
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from affray.core.places import RESOURCES


def typeset(template: str, data: object, pictures: Iterable[bytes] = (), **options: Any) -> Any:
    """The bytes of a PDF, or of a PNG for each page.

    The template can read `pictures` as 0.jpg, 1.jpg and so on.
    """
    text = json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()
    with TemporaryDirectory(prefix="affray-") as folder:
        for path in RESOURCES.glob("*.typ"):
            shutil.copyfile(path, Path(folder, path.name))
        for place, picture in enumerate(pictures):
            Path(folder, f"{place}.jpg").write_bytes(picture)
        inputs = {"data": text}
        return typst.compile(
            Path(folder, template), font_paths=_fonts(), sys_inputs=inputs, **options
        )


@cache
def _fonts() -> typst.Fonts:
    """Typst's own fonts, and this computer's for the scripts that those lack."""
    return typst.Fonts()
