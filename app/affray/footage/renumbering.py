"""Finding the frames of an earlier index in a new one of the same file."""

from functools import cached_property

import numpy as np

from affray.core.runs import Runs
from affray.footage import timing
from affray.footage.dav import HEADER
from affray.footage.frame_index import Index


class Renumbering:
    def __init__(self, old: Index, new: Index) -> None:
        self.old, self.new = old, new

    @cached_property
    def numbers(self) -> np.ndarray:
        """For each old frame, its new number, or -1 if the new index does not show it."""
        old, new = self.old, self.new
        if np.array_equal(old.rows["crc"], new.rows["crc"]):
            return new.rows["number"][old.row_of]
        places, starts = _places(old)[old.row_of], _places(new)
        order = np.argsort(starts, kind="stable")
        rows = order[(np.searchsorted(starts[order], places, side="right") - 1).clip(0)]
        # Where records were once taken for a bare stream, a packet began inside its record.
        inside = old.format.container != new.format.container
        reach = new.rows["size"][rows] + HEADER.itemsize if inside else 0
        found = (starts[rows] <= places) & (places <= starts[rows] + reach)
        return np.where(found, new.rows["number"][rows], -1)

    @property
    def changes_nothing(self) -> bool:
        return not self.reveals and np.array_equal(self.numbers, np.arange(len(self.new.times)))

    @property
    def reveals(self) -> bool:
        """Whether frames show what the old index hid: it blended channels, or lacked colours."""
        old, new = self.old, self.new
        return old.track.channel != new.track.channel or bool(new.palettes and not old.palettes)

    def exactly(self, runs: Runs) -> Runs:
        """The new frames that are among some old ones, and no others."""
        among = np.zeros(len(self.new.times) + 1, bool)
        for run in runs:
            among[self.numbers[run.start : run.stop]] = True
        return tuple(range(*ends) for ends in timing.runs(among[:-1]).tolist())

    def frames(self, frames: range) -> range:
        """The fewest new frames that hold all the pictures which remain of some old ones."""
        numbers = self.numbers[max(frames.start, 0) : frames.stop]
        numbers = numbers[numbers >= 0]
        return range(int(numbers.min()), int(numbers.max()) + 1) if len(numbers) else range(0)

    def nearest(self, number: int) -> int:
        """The new number of an old frame, or else of the nearest one that remains."""
        if not len(remaining := np.flatnonzero(self.numbers >= 0)):
            return min(number, len(self.new.times) - 1)
        return int(self.numbers[remaining[np.abs(remaining - number).argmin()]])


def _places(index: Index) -> np.ndarray:
    """Where each row lies in the whole file. Rows that share a place are set a fraction apart."""
    positions, rows = index.rows["position"], np.arange(len(index.rows))
    placed = np.maximum.accumulate(np.where(positions >= 0, rows, 0))
    return index.track.start + positions[placed] + (rows - placed) / 1024
