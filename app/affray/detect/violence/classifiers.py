"""Classifiers as plain arrays. Each gives a margin: the higher, the more like violence."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

BATCH = 2048
PENALTY, GAMMA = 1.0, 1.4
SHRINKAGE = 0.1
NEIGHBOURS = 15
LEARNERS = 30


class Examples(NamedTuple):
    vectors: np.ndarray  # (n, d), of length 1
    violent: np.ndarray  # (n,)
    weights: np.ndarray  # (n,)


class Svm(msgspec.Struct, frozen=True, dict=True, tag="svm"):
    """A support vector machine with an RBF kernel."""

    support: np.ndarray  # (s, d)
    weights: np.ndarray  # (s,)
    offset: float
    gamma: float = 1.0

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        return _kernel(vectors, self._wide_support, self.gamma) @ self.weights + self.offset

    @cached_property
    def _wide_support(self) -> np.ndarray:
        """Converting them takes longer than scoring a short recording."""
        return self.support.astype(np.float32)


class Esda(msgspec.Struct, frozen=True, tag="esda"):
    """Ensemble subspace discriminant analysis: LDA learners on random subsets of the features."""

    slopes: np.ndarray  # (d, learners), zero outside each learner's subset
    offsets: np.ndarray  # (learners,)

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors @ self.slopes + self.offsets).mean(axis=1)


class Knn(msgspec.Struct, frozen=True, tag="knn"):
    """The vote of the nearest examples, in which both labels weigh the same overall."""

    examples: np.ndarray  # (n, d)
    votes: np.ndarray  # (n,)

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        likeness = vectors @ self.examples.astype(np.float32).T
        count = min(NEIGHBOURS, len(self.votes))
        nearest = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
        return (np.take_along_axis(likeness, nearest, axis=1) * self.votes[nearest]).mean(axis=1)


Classifier = Svm | Esda | Knn


def margins(classifier: Classifier, vectors: np.ndarray) -> np.ndarray:
    """The margins of any number of vectors, in bounded memory."""
    batches = [vectors[start : start + BATCH] for start in range(0, len(vectors), BATCH)]
    return np.concatenate([[], *(classifier.margins(rows.astype(np.float32)) for rows in batches)])


def fit_svm(examples: Examples, rng: np.random.Generator) -> Svm:
    weights = examples.weights * np.where(examples.violent, 2, 1)
    return fit_rbf(examples._replace(weights=weights), PENALTY, GAMMA)


def fit_rbf(examples: Examples, penalty: float, gamma: float) -> Svm:
    from sklearn.svm import SVC  # slow to import, and scanning never needs it

    vectors, violent, weights = examples
    svc = SVC(C=penalty, kernel="precomputed", tol=0.01)
    svc.fit(_kernel(vectors, vectors, gamma), violent, weights)
    return Svm(
        vectors[svc.support_], svc.dual_coef_[0].astype("f4"), float(svc.intercept_[0]), gamma
    )


def fit_esda(examples: Examples, rng: np.random.Generator) -> Esda:
    vectors, violent, weights = examples
    means, scatter = [], np.zeros((vectors.shape[1],) * 2)
    for rows in (~violent, violent):
        means.append(np.average(vectors[rows], axis=0, weights=weights[rows].astype(float)))
        scatter += np.cov(vectors[rows].T, aweights=weights[rows], bias=True) / 2
    scatter += (SHRINKAGE * scatter.diagonal().mean() + 1e-6) * np.eye(len(scatter))
    slopes = np.zeros((len(scatter), LEARNERS))
    for slope in slopes.T:
        subset = rng.choice(len(slope), (len(slope) + 1) // 2, replace=False)
        gap = (means[1] - means[0])[subset]
        slope[subset] = np.linalg.solve(scatter[np.ix_(subset, subset)], gap)
    return Esda(slopes, -(means[0] + means[1]) / 2 @ slopes)


def fit_knn(examples: Examples, rng: np.random.Generator) -> Knn:
    vectors, violent, weights = examples
    share = np.average(violent, weights=weights)
    return Knn(vectors, weights * np.where(violent, 1 / share, -1 / (1 - share)))


Fit = Callable[[Examples, np.random.Generator], Classifier]
FITS: dict[str, Fit] = {"svm": fit_svm, "esda": fit_esda, "knn": fit_knn}


def _kernel(rows: np.ndarray, columns: np.ndarray, gamma: float) -> np.ndarray:
    """exp(-γ|a - b|²), which for vectors of length 1 needs only their product."""
    kernel = 2 * gamma * rows.astype(np.float32) @ columns.astype(np.float32, copy=False).T
    kernel -= 2 * gamma
    return np.exp(kernel, out=kernel)
