"""A sheet of stills for the public. `resources/appeal.typ` has its layout.

It holds only what is printed on it: no whole frame behind a crop, and no file, note or reviewer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.export import stills
from affray.export.exhibit import Excerpt
from affray.export.treating import view_of
from affray.export.typesetting import typeset


@dataclass(frozen=True)
class Appeal:
    headline: str = "Can you help us identify these people?"
    wording: str = ""
    contact: str = ""
    reference: str = ""
    names: bool = False  # print people's names, and the labels of pointers

    def __post_init__(self) -> None:
        """The words share each page with its pictures."""
        for what, words, most, lines in [
            ("headline", self.headline, 100, 2),
            ("text", self.wording, 800, 8),
            ("contact", self.contact, 200, 3),
        ]:
            if len(words) > most or len(words.splitlines()) > lines:
                raise AffrayError(f"The {what} has room for {most} characters in {lines} lines.")


class AppealPicture(NamedTuple):
    shot: Excerpt
    name: str  # of the person that it shows, or empty


def appeal_pdf(appeal: Appeal, pictures: Sequence[AppealPicture], progress: Progress) -> bytes:
    shots = [it.shot if appeal.names else _unlabelled(it.shot) for it in pictures]
    rows = [_row(it.shot, it.name * appeal.names) for it in pictures]
    jpegs = list(stills.render(shots, stills.print_jpeg, progress))
    return typeset("appeal.typ", vars(appeal) | {"pictures": rows}, jpegs)


def _unlabelled(shot: Excerpt) -> Excerpt:
    pointers = tuple(replace(it, name="", wording="") for it in shot.exhibit.pointers)
    return replace(shot, exhibit=replace(shot.exhibit, pointers=pointers))


def _row(shot: Excerpt, name: str) -> dict[str, object]:
    clock, view = shot.exhibit.clock, view_of(shot.treatment, shot.exhibit.index.size)
    return {
        "name": name,
        "when": f"{clock.corrected(shot.span.start):%Y-%m-%d %H:%M}" if clock else "",
        "done": shot.alterations,
        "upright": view.height >= view.width,
    }
