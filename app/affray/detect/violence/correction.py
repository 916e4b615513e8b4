"""What a model learns from reviewers: changes to its scores that act only near marked examples.

A lesson is a kernel ridge regression that answers 1 on the marked examples and 0 on the nearest
anchors of the opposite kind. Where its answer is high, it moves the score's log-odds.
"""

from dataclasses import dataclass

import numpy as np

from affray.core.samples import Samples

SAME_VIEW = 0.7  # tiny pictures from different cameras rarely correlate this well
RIDGE = 0.1
FULL = 0.8  # the answer at which a lesson has its full effect: about that on its own examples
BATCH = 2048


@dataclass(frozen=True)
class Lesson:
    examples: np.ndarray  # (m, d): the marked regions
    contrast: np.ndarray  # (c,): rows of the correction's anchors
    weights: np.ndarray  # (m + c,): for the examples, then for the contrast
    views: np.ndarray  # (v, 12, 16): the scenes in which it acts; if empty, it acts in all
    shift: float  # in log-odds: down for false alarms, up for incidents
    onset: float  # the answer at which it starts to act: the higher, the shorter its reach

    def answers(self, vectors: np.ndarray, anchors: np.ndarray, spread: float) -> np.ndarray:
        basis = np.concatenate([self.examples, anchors[self.contrast]])
        return likeness(vectors, basis, spread) @ self.weights

    def shifts(self, answers: np.ndarray) -> np.ndarray:
        return self.shift * np.clip((answers - self.onset) / (FULL - self.onset), 0.0, 1.0)

    def acts_in(self, views: np.ndarray) -> np.ndarray:
        if len(self.views) == 0:
            return np.ones(len(views), bool)
        return view_likeness(views, self.views).max(axis=1) >= SAME_VIEW


@dataclass(frozen=True)
class Correction:
    anchors: np.ndarray  # (a, d): known fights and ordinary motion, which lessons must not move
    spread: float
    lessons: tuple[Lesson, ...]

    def apply(self, values: np.ndarray, samples: Samples) -> np.ndarray:
        """The corrected scores. Where no lesson acts, they are exactly the same."""
        return shifted(values, self.shifts(samples))

    def shifts(self, samples: Samples) -> np.ndarray:
        """In log-odds."""
        batches = (samples[start : start + BATCH] for start in range(0, len(samples), BATCH))
        return np.concatenate([[], *map(self._batch_shifts, batches)])

    def check(self, width: int) -> None:
        """Raise `ValueError` or `IndexError` unless the parts fit vectors of this width."""
        if not (self.spread > 0 and all(lesson.onset < FULL for lesson in self.lessons)):
            raise ValueError("its correction is out of range")
        for lesson in self.lessons:
            lesson.answers(np.zeros((1, width)), self.anchors, self.spread)
            lesson.acts_in(np.zeros((1, 12, 16)))

    def _batch_shifts(self, samples: Samples) -> np.ndarray:
        """Apply only the strongest shift up and the strongest shift down.

        If shifts were summed, many lessons together could suppress every flag on a camera.
        """
        up, down = np.zeros(len(samples)), np.zeros(len(samples))
        for lesson in self.lessons:
            if (rows := lesson.acts_in(samples.views)).any():
                answers = lesson.answers(samples.vectors[rows], self.anchors, self.spread)
                shifts = lesson.shifts(answers)
                up[rows], down[rows] = np.maximum(up[rows], shifts), np.minimum(down[rows], shifts)
        return up + down


def fit_weights(examples: np.ndarray, contrast: np.ndarray, spread: float) -> np.ndarray:
    basis = np.concatenate([examples, contrast])
    gram = likeness(basis, basis, spread) + RIDGE * np.eye(len(basis))
    return np.linalg.solve(gram, np.arange(len(basis)) < len(examples)).astype(np.float32)


def shifted(values: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """Add `shifts` to the log-odds of the scores."""
    odds = values * np.exp(shifts)
    return np.where(shifts == 0, values, odds / (odds + (1 - values)))


def spread_of(vectors: np.ndarray) -> float:
    """The root mean square distance between vectors, by which the kernel scales distances."""
    return float(np.sqrt(2 * vectors.astype(np.float32).var(axis=0).sum()))


def likeness(rows: np.ndarray, columns: np.ndarray, spread: float) -> np.ndarray:
    """A Gaussian kernel of shape (r, c): 1 for equal vectors, and about 0.37 for unrelated ones."""
    rows, columns = np.asarray(rows, np.float32), np.asarray(columns, np.float32)
    kernel = rows @ (2 * columns.T)
    kernel -= np.einsum("ij,ij->i", rows, rows)[:, None]
    kernel -= np.einsum("ij,ij->i", columns, columns)
    kernel /= spread**2
    return np.exp(kernel, out=kernel)


def view_likeness(views: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Of shape (v, o): how well tiny pictures of scenes correlate, whatever their exposure."""
    return _normalised(views) @ _normalised(others).T


def _normalised(views: np.ndarray) -> np.ndarray:
    pixels = views.reshape(len(views), 12 * 16).astype(np.float32)
    pixels -= pixels.mean(axis=1, keepdims=True)
    pixels = np.column_stack([pixels, np.ones(len(pixels), np.float32)])  # blank scenes are alike
    return pixels / np.linalg.norm(pixels, axis=1, keepdims=True)
