"""How alike two stretches are, judged by their stored vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from affray.detect.violence.model import Model

LEADING = 3  # the regions that stand for a stretch
RARITY = 0.99  # two stretches resemble each other if they are more alike than this share of pairs
_PAIRED = 400  # training vectors that are compared to find that out


@dataclass(frozen=True)
class SimilarityMeasure:
    """Likeness is the cosine about the centre of a model's training vectors."""

    centre: np.ndarray  # (d,)
    notable: float

    @classmethod
    def of(cls, model: Model) -> Self:
        vectors = model.vectors.astype(np.float32)
        centre = vectors.mean(axis=0)
        some = _unit(vectors[:: max(1, len(vectors) // _PAIRED)] - centre)
        pairs = (some @ some.T)[np.triu_indices(len(some), 1)]
        return cls(centre, float(np.quantile(pairs, RARITY)))

    def signature(self, vectors: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """One unit vector for a stretch: the mean direction of its leading regions."""
        directions = _unit(vectors.astype(np.float32) - self.centre)
        return _unit((scores + 1e-6).astype(np.float32) @ directions)

    def likeness(self, vectors: np.ndarray, signature: np.ndarray) -> np.ndarray:
        centred = vectors.astype(np.float32)
        centred -= self.centre
        return centred @ signature / np.sqrt(np.einsum("ij,ij->i", centred, centred) + 1e-12)

    def resemblance(self, likeness: np.ndarray) -> np.ndarray:
        """0 for a likeness that unrelated motion often has, rising to 1 halfway to the same."""
        return np.clip(2 * (likeness - self.notable) / max(1 - self.notable, 1e-6), 0.0, 1.0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)
