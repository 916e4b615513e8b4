"""Classifiers as plain arrays. Each gives a margin: the higher, the more like violence."""

from typing import Protocol

import msgspec
import numpy as np

BATCH = 2048
GAMMA = 0.5  # suits vectors whose mean square length is 1
NEIGHBOURS = 15
LEARNERS = 30


class Fit(Protocol):
    def __call__(
        self, vectors: np.ndarray, violent: np.ndarray, rng: np.random.Generator
    ) -> "Classifier": ...


class Svm(msgspec.Struct, frozen=True, tag="svm"):
    """A support vector machine with an RBF kernel."""

    support: np.ndarray  # (s, d)
    weights: np.ndarray  # (s,)
    offset: float

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        return _kernel(vectors, self.support) @ self.weights + self.offset


class Esda(msgspec.Struct, frozen=True, tag="esda"):
    """Ensemble subspace discriminant analysis: LDA learners on random subsets of the features."""

    slopes: np.ndarray  # (d, learners), zero outside each learner's subset
    offsets: np.ndarray  # (learners,)

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        return (vectors @ self.slopes + self.offsets).mean(axis=1)


class Knn(msgspec.Struct, frozen=True, tag="knn"):
    """The vote of the nearest examples by angle, in which both labels weigh the same overall."""

    examples: np.ndarray  # (n, d)
    votes: np.ndarray  # (n,)

    def margins(self, vectors: np.ndarray) -> np.ndarray:
        likeness = _unit(vectors) @ _unit(self.examples).T
        count = min(NEIGHBOURS, len(self.votes))
        nearest = np.argpartition(-likeness, count - 1, axis=1)[:, :count]
        return (np.take_along_axis(likeness, nearest, axis=1) * self.votes[nearest]).mean(axis=1)


Classifier = Svm | Esda | Knn


def margins(classifier: Classifier, vectors: np.ndarray) -> np.ndarray:
    """The margins of any number of vectors, in bounded memory."""
    batches = [vectors[start : start + BATCH] for start in range(0, len(vectors), BATCH)]
    return np.concatenate([[], *(classifier.margins(rows.astype(np.float32)) for rows in batches)])


def fit_svm(vectors: np.ndarray, violent: np.ndarray, rng: np.random.Generator) -> Svm:
    from sklearn.svm import SVC  # slow to import, and scanning never needs it

    svc = SVC(kernel="precomputed", class_weight={True: 2, False: 1})
    svc.fit(_kernel(vectors, vectors), violent)
    weights = svc.dual_coef_[0].astype(np.float32)
    return Svm(vectors[svc.support_], weights, float(svc.intercept_[0]))


def fit_esda(vectors: np.ndarray, violent: np.ndarray, rng: np.random.Generator) -> Esda:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    width = vectors.shape[1]
    slopes, offsets = np.zeros((width, LEARNERS), np.float32), np.zeros(LEARNERS, np.float32)
    for learner in range(LEARNERS):
        subset = rng.choice(width, min(width // 2, 200), replace=False)
        lda = LinearDiscriminantAnalysis("lsqr", shrinkage=0.1, priors=[0.5, 0.5])
        lda.fit(vectors[:, subset].astype(np.float64), violent)
        slopes[subset, learner], offsets[learner] = lda.coef_[0], lda.intercept_[0]
    return Esda(slopes, offsets)


def fit_knn(vectors: np.ndarray, violent: np.ndarray, rng: np.random.Generator) -> Knn:
    share = violent.mean()
    return Knn(vectors, np.where(violent, 1 / share, -1 / (1 - share)).astype(np.float32))


FITS: dict[str, Fit] = {"svm": fit_svm, "esda": fit_esda, "knn": fit_knn}


def _kernel(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    rows, columns = rows.astype(np.float32), columns.astype(np.float32)
    kernel = rows @ (2 * GAMMA * columns.T)
    kernel -= GAMMA * (rows**2).sum(axis=1, keepdims=True)
    kernel -= GAMMA * (columns**2).sum(axis=1)
    return np.exp(kernel, out=kernel)


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)
