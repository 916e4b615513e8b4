"""How alike two stretches are, judged by their stored vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from affray.core.flags import Scores
from affray.detect.violence.model import Model
from affray.detect.violence.opinion import REACH, Head, Opinions, centred, speakers

LEADING = 3  # the regions that stand for a stretch
RARITY = 0.99  # two stretches resemble each other if they are more alike than this share of pairs
_PAIRED = 400  # training vectors that are compared to find that out


@dataclass(frozen=True)
class SimilarityMeasure:
    """Likeness is the cosine about the centre of a model's training vectors."""

    centre: np.ndarray  # (d,)
    notable: float
    head: Head | None = None

    @classmethod
    def of(cls, model: Model) -> Self:
        vectors = model.vectors.astype(np.float32)
        centre = vectors.mean(axis=0)
        some = _unit(vectors[:: max(1, len(vectors) // _PAIRED)] - centre)
        pairs = (some @ some.T)[np.triu_indices(len(some), 1)]
        return cls(centre, float(np.quantile(pairs, RARITY)), model.head)

    def signature(self, vectors: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """One unit vector for a stretch: the mean direction of its leading regions."""
        directions = _unit(vectors.astype(np.float32) - self.centre)
        return _unit((scores + 1e-6).astype(np.float32) @ directions)

    def likeness(self, vectors: np.ndarray, signature: np.ndarray) -> np.ndarray:
        centred = vectors.astype(np.float32)
        centred -= self.centre
        return centred @ signature / np.sqrt(np.einsum("ij,ij->i", centred, centred) + 1e-12)

    def look(self, features: np.ndarray) -> np.ndarray | None:
        """As `signature`, but from the network's features."""
        return _unit(centred(features, self.head.centre).sum(axis=0)) if self.head else None

    def with_opinions(self, rows: Scores, chunks: Sequence[Opinions], look: np.ndarray) -> Scores:
        """Where the network has seen a region, how it looks counts as much as how it moves."""
        assert self.head, "only a model with a head gives a look"
        values = rows.values.copy()
        for opinions in chunks:
            reach = opinions.spans[0, 0] - REACH, opinions.spans[-1, 0] + 2 * REACH
            near = slice(*np.searchsorted(rows.spans[:, 0], reach))
            speaker = speakers(rows[near], opinions)
            alike = (centred(opinions.features, self.head.centre) @ look)[speaker]
            values[near] = np.where(speaker >= 0, (rows.values[near] + alike) / 2, values[near])
        return replace(rows, values=values)

    def resemblance(self, likeness: np.ndarray) -> np.ndarray:
        """0 for a likeness that unrelated motion often has, rising to 1 halfway to the same."""
        return np.clip(2 * (likeness - self.notable) / max(1 - self.notable, 1e-6), 0.0, 1.0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
