"""From a region's descriptors to the vector that classifiers read."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affray.detect.violence.attributes import AttributeModel, Statistics
from affray.detect.violence.factors import BATCH, FactorModel

Descriptors = Mapping[str, np.ndarray]
"""One region's descriptors: for each kind, such as `hof`, a row for each trajectory."""

MOST_COUNTS = 100  # neighbouring descriptors overlap, so more of them is not more evidence


@dataclass(frozen=True)
class Vocabulary:
    """The UAM of one kind of descriptor, behind the PCA that decorrelates it."""

    kind: str
    centre: np.ndarray  # (k,)
    axes: np.ndarray  # (k, d)
    attributes: AttributeModel

    def project(self, descriptors: np.ndarray) -> np.ndarray:
        return (descriptors.astype(np.float32) - self.centre) @ self.axes

    def statistics(self, regions: Sequence[Descriptors]) -> Statistics:
        """The statistics of each region, stacked."""
        rows = []
        for region in regions:
            counts, sums = self.attributes.statistics(self.project(region[self.kind]))
            weight = evidence_weight(region[self.kind])
            rows.append((counts * weight, sums * weight))
        return Statistics(*map(np.stack, zip(*rows, strict=True)))


def evidence_weight(descriptors: np.ndarray) -> float:
    return min(1.0, MOST_COUNTS / len(descriptors))


@dataclass(frozen=True)
class Stream:
    """One kind of descriptor, all the way to its action vector."""

    vocabulary: Vocabulary
    factors: FactorModel

    def blocks(self, statistics: Statistics) -> list[np.ndarray]:
        """Length-normalised action vectors, and the square roots of the adapted weights."""
        weights = self.vocabulary.attributes.adapted_weights(statistics.counts)
        return [unit(self.factors.action_vectors(statistics)), np.sqrt(weights)]


@dataclass(frozen=True)
class Extractor:
    """The blocks of every stream, weighed alike, reduced by PCA and scaled to length 1."""

    recipe: int  # the version of the descriptors that it was fitted to
    streams: tuple[Stream, ...]
    centre: np.ndarray  # (k,)
    axes: np.ndarray  # (k, d)

    def vectors(self, regions: Sequence[Descriptors]) -> np.ndarray:
        starts = range(0, len(regions), BATCH)
        return np.vstack([self._vectors(regions[start : start + BATCH]) for start in starts])

    @cached_property
    def digest(self) -> str:
        """Differs between any two extractors whose vectors cannot be compared."""
        digest = hashlib.sha256(f"{self.recipe}".encode())
        for array in (self.centre, self.axes, *(s.factors.loadings for s in self.streams)):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _vectors(self, regions: Sequence[Descriptors]) -> np.ndarray:
        blocks = [
            block
            for stream in self.streams
            for block in stream.blocks(stream.vocabulary.statistics(regions))
        ]
        return unit((np.hstack(blocks) - self.centre) @ self.axes).astype(np.float16)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
