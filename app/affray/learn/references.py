"""The fights that a model carries, so that what it learns can be checked on a user's machine."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from affray.core.flags import Scores, curve
from affray.core.samples import Samples
from affray.detect.violence.correction import Correction, likeness, shifted
from affray.detect.violence.model import Model, Reference

CHECKING_EVERY = 3  # every third fight checks lessons, and has no say in their reach
FIGHTS_FOR_EACH_LOSS = 50  # the check allows the loss of one fight in this many


class References:
    """Fights with the scores that they got from a model that was not fitted to them.

    A lesson is tried as if they had all been filmed in its own view, which is the worst case.
    """

    def __init__(self, fights: Sequence[Reference], threshold: float) -> None:
        self.count, self._threshold = len(fights), threshold
        self.vectors = np.concatenate([fight.vectors for fight in fights]).astype(np.float32)
        parts = [fight.scores for fight in fights]
        self._fight = np.repeat(range(self.count), list(map(len, parts)))
        # Laid end to end in time, all the fights make one curve.
        self._apart = max(part.spans.max() for part in parts) + 10
        self._scores = Scores.join(
            replace(part, spans=part.spans + self._apart * number)
            for number, part in enumerate(parts)
        )
        self._opinions = np.concatenate([it.shifts or np.zeros(len(it.scores)) for it in fights])
        self._found_before = self._found(self._scores.values)

    def may_include(self, vectors: np.ndarray, spread: float) -> np.ndarray:
        """Which vectors may come from these fights, or from training's altered copies of them.

        Those are the ones that lie nearer to a fight than the fights usually lie to each other.
        """
        own = self.vectors
        others = likeness(own, own, spread) * (self._fight[:, None] != self._fight)
        return likeness(vectors, own, spread).max(axis=1) > np.median(others.max(axis=1))

    def lost(self, shifts: np.ndarray) -> int:
        """How many fights these shifts lose, whether with a second opinion or without."""
        found = self._found(shifted(self._scores.values, shifts))
        return int((self._found_before & ~found).any(axis=0).sum())

    def tolerate(self, shifts: np.ndarray) -> bool:
        return self.lost(shifts) <= self.count // FIGHTS_FOR_EACH_LOSS

    def shifts_by_view(self, correction: Correction | None) -> list[np.ndarray]:
        """The correction's shifts in each view that it was taught."""
        if correction is None:
            return [np.zeros(len(self._scores))]
        scores, shifts = self._scores, []
        for lesson in correction.lessons:
            view = lesson.views[0] if len(lesson.views) else 0
            views = np.broadcast_to(view, (len(scores), *lesson.views.shape[1:]))
            shifts.append(
                correction.shifts(Samples(scores.spans, scores.boxes, self.vectors, views))
            )
        return shifts

    def recall_with(self, correction: Correction | None) -> float:
        """The first stage's lowest recall in any view that the correction was taught."""
        moved = (shifted(self._scores.values, it) for it in self.shifts_by_view(correction))
        return min(float(self._found(values)[0].mean()) for values in moved)

    def _found(self, values: np.ndarray) -> np.ndarray:
        """Of shape (2, fights): by the first stage alone, and with a second opinion."""
        found = np.zeros((2, self.count), bool)
        for row, scores in zip(found, [values, shifted(values, self._opinions)], strict=True):
            windows = curve(replace(self._scores, values=scores))
            starts = windows.spans[windows.values >= self._threshold, 0]
            row[((starts + 1) // self._apart).astype(int)] = True
        return found


def checking_fights(model: Model) -> References:
    return References(model.reference[::CHECKING_EVERY], model.threshold)


def choosing_fights(model: Model) -> References:
    """Those that choose a lesson's reach. A model with a single fight has to use it for both."""
    rest = [it for number, it in enumerate(model.reference) if number % CHECKING_EVERY]
    return References(rest or model.reference, model.threshold)
