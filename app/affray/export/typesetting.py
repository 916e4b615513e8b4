"""Running Typst on the templates in `resources/`.

Data goes in as JSON, which a template only ever shows as text: no name or note is read as markup.
"""

import json
import shutil
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from affray.core.places import RESOURCES


def typeset(template: str, data: object, pictures: Iterable[bytes] = (), **options: Any) -> Any:
    """The bytes of a PDF, or of a PNG for each page.

    The template can read `pictures` as 0.jpg, 1.jpg and so on. A character that no font has reaches
    it as a code such as [U+4E0D], and the input `fontless` counts such characters.
    """
    text = json.dumps(data, ensure_ascii=False)
    codes = {ord(it): f"[U+{ord(it):04X}]" for it in _fontless(text)}
    with TemporaryDirectory(prefix="affray-") as folder:
        for path in RESOURCES.glob("*.typ"):
            shutil.copyfile(path, Path(folder, path.name))
        for place, picture in enumerate(pictures):
            Path(folder, f"{place}.jpg").write_bytes(picture)
        inputs = {"data": text.translate(codes), "fontless": str(len(codes))}
        return typst.compile(
            Path(folder, template), font_paths=_fonts(), sys_inputs=inputs, **options
        )


def _fontless(text: str) -> set[str]:
    unusual = {character for character in set(text) if not character.isascii()}
    # These stand for the bytes of a file's name that are not text at all.
    surrogates = {character for character in unusual if unicodedata.category(character) == "Cs"}
    if not (asked := unusual - surrogates):
        return surrogates
    inputs = {"characters": json.dumps(sorted(asked))}
    probe = RESOURCES / "report-fontless.typ"
    found = typst.query(
        probe, "<fontless>", field="value", one=True, font_paths=_fonts(), sys_inputs=inputs
    )
    return surrogates | set(json.loads(found))


@cache
def _fonts() -> typst.Fonts:
    """Typst's own fonts, and this computer's for the scripts that those lack."""
    return typst.Fonts()
