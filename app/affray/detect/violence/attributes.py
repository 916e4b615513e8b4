"""The universal attribute model (UAM): a diagonal Gaussian mixture over motion descriptors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

RELEVANCE = 16.0  # τ: this many descriptors move a component's mean halfway to their own
VARIANCE_FLOOR = 1e-3  # of the data's own variance
BATCH = 8192


class Statistics(NamedTuple):
    """Baum-Welch statistics about the UAM's means, for one sample or stacked for several."""

    counts: np.ndarray  # (..., c): n
    sums: np.ndarray  # (..., c, d): f


@dataclass(frozen=True)
class AttributeModel:
    weights: np.ndarray  # (c,)
    means: np.ndarray  # (c, d)
    variances: np.ndarray  # (c, d)

    def posteriors(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """γ of shape (n, c), and each descriptor's log-likelihood."""
        slopes, offsets = self._log_density
        gamma = np.hstack([descriptors, descriptors**2]) @ slopes + offsets
        top = gamma.max(axis=1, keepdims=True)
        # The floor keeps denormal numbers, which are very slow, out of the products that follow.
        gamma = np.exp(np.maximum(gamma - top, -40))
        total = gamma.sum(axis=1, keepdims=True)
        return gamma / total, (top + np.log(total)).ravel()

    def statistics(self, descriptors: np.ndarray) -> Statistics:
        gamma, _ = self.posteriors(descriptors)
        counts = gamma.sum(axis=0)
        return Statistics(counts, gamma.T @ descriptors - counts[:, None] * self.means)

    def scatter(self, descriptors: np.ndarray) -> np.ndarray:
        """S of shape (c, d): the second-order statistics, which only training needs."""
        gamma, _ = self.posteriors(descriptors)
        squares, sums = gamma.T @ descriptors**2, gamma.T @ descriptors
        return squares - 2 * sums * self.means + gamma.sum(axis=0)[:, None] * self.means**2

    def super_vector(self, statistics: Statistics) -> np.ndarray:
        """The super action vector: the MAP-adapted means, stacked to shape (..., c * d)."""
        means = self.means + statistics.sums / (statistics.counts[..., None] + RELEVANCE)
        return means.reshape(*means.shape[:-2], -1)

    def adapted_weights(self, counts: np.ndarray) -> np.ndarray:
        """The MAP-adapted mixture weights, of shape (..., c)."""
        alpha = counts / (counts + RELEVANCE)
        shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)
        weights = alpha * shares + (1 - alpha) * self.weights
        return weights / weights.sum(axis=-1, keepdims=True)

    @cached_property
    def _log_density(self) -> tuple[np.ndarray, np.ndarray]:
        """log π N(x) as a linear function of x and x²."""
        slopes = np.hstack([self.means / self.variances, -0.5 / self.variances]).T
        spread = np.log(2 * np.pi * self.variances) + self.means**2 / self.variances
        return np.ascontiguousarray(slopes), np.log(self.weights) - 0.5 * spread.sum(axis=1)


def fit_attributes(
    descriptors: np.ndarray, components: int, rng: np.random.Generator
) -> Iterator[tuple[AttributeModel, float]]:
    """Run EM without end, yielding each model and its mean log-likelihood."""
    spread = descriptors.var(axis=0) + 1e-9
    starts = rng.choice(len(descriptors), components, replace=len(descriptors) < components)
    weights = np.full(components, 1 / components, descriptors.dtype)
    model = AttributeModel(weights, descriptors[starts], np.tile(spread, (components, 1)))
    while True:
        counts, likelihood = np.full_like(weights, 1e-6), 0.0
        moments = np.zeros((components, 2 * len(spread)), descriptors.dtype)
        for start in range(0, len(descriptors), BATCH):
            batch = descriptors[start : start + BATCH]
            gamma, likelihoods = model.posteriors(batch)
            counts += gamma.sum(axis=0)
            moments += gamma.T @ np.hstack([batch, batch**2])
            likelihood += float(likelihoods.sum())
        yield model, likelihood / len(descriptors)
        means, squares = np.hsplit(moments / counts[:, None], 2)
        variances = np.maximum(squares - means**2, VARIANCE_FLOOR * spread)
        model = AttributeModel(counts / counts.sum(), means, variances)
