"""From a region's descriptors to the vector that classifiers read."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affray.model.attributes import AttributeModel, Statistics
from affray.model.factors import FactorModel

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
        return (descriptors - self.centre) @ self.axes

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
        vectors = self.factors.action_vectors(statistics)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
        return [vectors, np.sqrt(self.vocabulary.attributes.adapted_weights(statistics.counts))]


@dataclass(frozen=True)
class Extractor:
    """Its vectors are centred, have a mean square length of 1, and weigh every block alike."""

    recipe: int  # the version of the descriptors that it was fitted to
    streams: tuple[Stream, ...]
    centre: np.ndarray  # (d,)
    scale: np.ndarray  # (d,)

    def vectors(self, regions: Sequence[Descriptors]) -> np.ndarray:
        blocks = [
            block
            for stream in self.streams
            for block in stream.blocks(stream.vocabulary.statistics(regions))
        ]
        return ((np.hstack(blocks) - self.centre) * self.scale).astype(np.float16)

    @cached_property
    def digest(self) -> str:
        """Differs between any two extractors whose vectors cannot be compared."""
        digest = hashlib.sha256(f"{self.recipe}".encode())
        for array in (self.centre, self.scale, *(s.factors.loadings for s in self.streams)):
            digest.update(array.tobytes())
        return digest.hexdigest()
