"""What a case stores of redaction: boxes, cleared frames and muted sound, and edits to them."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from affray.core.runs import Runs, union, without


class Key(NamedTuple):
    """Where a box is on one frame."""

    frame: int
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class SavedMask:
    """One redaction box, in the pixels of the picture as it was shown while the box was drawn."""

    keys: tuple[Key, ...]
    frames: range  # on which it is filled
    size: tuple[int, int]
    rotation: int


@dataclass(frozen=True)
class RedactionEdit:
    """A change to one recording's redactions, as it is logged.

    It names only what it changes, so the edits of several windows add up.
    """

    recording: str
    added: tuple[SavedMask, ...] = ()
    removed: tuple[SavedMask, ...] = ()
    withdrawn: Runs = ()  # frames that are no longer cleared, unless they are also in `cleared`
    cleared: Runs = ()
    unseen: Runs = ()  # those of `cleared` that were not displayed to whoever cleared them
    muted: Runs = ()
    unmuted: Runs = ()


@dataclass(frozen=True)
class Redactions:
    id: str  # the recording's
    boxes: tuple[SavedMask, ...] = ()
    cleared: Runs = ()  # frames that a person has passed for export, with their boxes filled
    muted: Runs = ()  # frames whose sound is silenced

    @property
    def hides_something(self) -> bool:
        return bool(self.boxes or self.muted)

    def edited(self, edit: RedactionEdit) -> Self:
        kept = [box for box in self.boxes if box not in edit.removed]
        return replace(
            self,
            boxes=tuple(dict.fromkeys([*kept, *edit.added])),
            cleared=union([*without(self.cleared, edit.withdrawn), *edit.cleared]),
            muted=union([*without(self.muted, edit.unmuted), *edit.muted]),
        )
