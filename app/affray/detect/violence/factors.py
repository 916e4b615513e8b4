"""Factor analysis of the super action vector, s = m + T w. The action vector is w."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from affray.detect.violence.attributes import VARIANCE_FLOOR, Statistics

BATCH = 256


@dataclass(frozen=True)
class FactorModel:
    loadings: np.ndarray  # (c, d, r): T
    variances: np.ndarray  # (c, d): Σ

    def action_vectors(self, statistics: Statistics) -> np.ndarray:
        """The posterior means w, of shape (n, r), for statistics stacked over n samples."""
        posteriors = map(self.posterior, _batches(statistics))
        return np.vstack([np.linalg.solve(p, pw[..., None])[..., 0] for p, pw in posteriors])

    def posterior(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        """P of shape (n, r, r) and P w of shape (n, r)."""
        weighted, grams = self._products
        samples, rank = len(statistics.counts), self.loadings.shape[2]
        precisions = (statistics.counts @ grams).reshape(samples, rank, rank)
        precisions += np.eye(rank, dtype=precisions.dtype)
        return precisions, statistics.sums.reshape(samples, -1) @ weighted

    @cached_property
    def _products(self) -> tuple[np.ndarray, np.ndarray]:
        """Σ⁻¹T as (c * d, r), and each T_cᵀ Σ_c⁻¹ T_c as a row of (c, r * r)."""
        components, _, rank = self.loadings.shape
        weighted = self.loadings / self.variances[..., None]
        grams = self.loadings.transpose(0, 2, 1) @ weighted
        return weighted.reshape(-1, rank), grams.reshape(components, -1)


def random_factors(variances: np.ndarray, rank: int, rng: np.random.Generator) -> FactorModel:
    noise = rng.standard_normal((*variances.shape, rank)).astype(variances.dtype)
    return FactorModel(0.1 * np.sqrt(variances)[..., None] * noise, variances)


def fit_factors(
    model: FactorModel, statistics: Statistics, scatter: np.ndarray
) -> Iterator[FactorModel]:
    """Run EM without end, yielding each new model.

    `statistics` are stacked over the samples, and `scatter` (c, d) is summed over them.
    """
    components, width, rank = model.loadings.shape
    totals = statistics.counts.sum(axis=0)[:, None] + 1e-6
    floor = VARIANCE_FLOOR * model.variances
    while True:
        second = np.zeros((components, rank * rank), model.loadings.dtype)  # A
        cross = np.zeros((components * width, rank), model.loadings.dtype)  # C
        spread = np.zeros((rank, rank), model.loadings.dtype)
        for batch in _batches(statistics):
            precisions, evidence = model.posterior(batch)
            moments = np.linalg.inv(precisions)
            vectors = (moments @ evidence[..., None])[..., 0]
            moments += vectors[:, :, None] * vectors[:, None, :]  # R
            second += batch.counts.T @ moments.reshape(len(vectors), -1)
            cross += batch.sums.reshape(len(vectors), -1).T @ vectors
            spread += moments.sum(axis=0) / len(statistics.counts)
        # The ridge keeps the system solvable when no sample uses a component.
        gram = second.reshape(components, rank, rank) + 1e-9 * np.eye(rank, dtype=second.dtype)
        cross = cross.reshape(components, width, rank)
        loadings = np.linalg.solve(gram, cross.transpose(0, 2, 1)).transpose(0, 2, 1)
        variances = np.maximum((scatter - (cross * loadings).sum(axis=2)) / totals, floor)
        model = FactorModel(loadings @ np.linalg.cholesky(spread), variances)
        yield model


def _batches(statistics: Statistics) -> Iterator[Statistics]:
    for start in range(0, len(statistics.counts), BATCH):
        yield Statistics(*(array[start : start + BATCH] for array in statistics))
