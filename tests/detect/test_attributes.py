from itertools import islice

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from affray.detect.violence.attributes import RELEVANCE, AttributeModel, fit_attributes

PLANTED = AttributeModel(
    weights=np.array([0.2, 0.3, 0.5]),
    means=np.array([[-4.0, 0.0], [0.0, 4.0], [4.0, 0.0]]),
    variances=np.array([[0.5, 1.0], [1.0, 0.3], [0.8, 0.8]]),
)


def draw(count, seed=0):
    rng = np.random.default_rng(seed)
    picks = rng.choice(3, count, p=PLANTED.weights)
    return rng.normal(PLANTED.means[picks], np.sqrt(PLANTED.variances[picks]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_agrees_with_scikit_learn():
    data = draw(10_000)
    (start, _), *_, (ours, likelihood) = islice(
        fit_attributes(data, 3, np.random.default_rng(0)), 6
    )
    theirs = GaussianMixture(
        3,
        covariance_type="diag",
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
        max_iter=5,
        tol=0,
        reg_covar=0,
    ).fit(data)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-6)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, atol=1e-6)
    np.testing.assert_allclose(ours.posteriors(data)[0], theirs.predict_proba(data), atol=1e-6)
    assert likelihood == pytest.approx(theirs.score(data))


def test_em_raises_the_likelihood_and_finds_planted_parameters():
    models, likelihoods = zip(
        *islice(fit_attributes(draw(6000), 3, np.random.default_rng(1)), 60), strict=True
    )
    assert np.diff(likelihoods).min() > -1e-8
    found, order = models[-1], np.argsort(models[-1].weights)
    np.testing.assert_allclose(found.weights[order], PLANTED.weights, atol=0.02)
    np.testing.assert_allclose(found.means[order], PLANTED.means, atol=0.1)
    np.testing.assert_allclose(found.variances[order], PLANTED.variances, rtol=0.15)


def test_statistics_and_map_adaptation_match_their_definitions():
    data = draw(50) + 0.5
    gamma = PLANTED.posteriors(data)[0]
    offsets = data[:, None] - PLANTED.means
    statistics = PLANTED.statistics(data)
    np.testing.assert_allclose(statistics.sums, (gamma[..., None] * offsets).sum(axis=0))
    np.testing.assert_allclose(PLANTED.scatter(data), (gamma[..., None] * offsets**2).sum(axis=0))

    counts = gamma.sum(axis=0)
    alpha = counts / (counts + RELEVANCE)
    own_means = gamma.T @ data / counts[:, None]
    means = alpha[:, None] * own_means + (1 - alpha[:, None]) * PLANTED.means
    weights = alpha * counts / len(data) + (1 - alpha) * PLANTED.weights
    np.testing.assert_allclose(PLANTED.super_vector(statistics), means.ravel())
    np.testing.assert_allclose(PLANTED.adapted_weights(counts), weights / weights.sum())
