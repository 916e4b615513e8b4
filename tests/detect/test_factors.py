"""The reference is the textbook Gaussian: one dense covariance over all of a sample's values."""

from itertools import islice

import numpy as np
from scipy.linalg import subspace_angles
from scipy.stats import multivariate_normal

from affray.detect.violence.attributes import Statistics
from affray.detect.violence.factors import FactorModel, fit_factors, random_factors

COMPONENTS, WIDTH, RANK = 4, 3, 2
_rng = np.random.default_rng(0)
PLANTED = FactorModel(
    _rng.normal(size=(COMPONENTS, WIDTH, RANK)), _rng.uniform(0.3, 1, (COMPONENTS, WIDTH))
)


def draw(count):
    """Samples as (the component of each descriptor, its offset from that component's mean)."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        picks = rng.integers(COMPONENTS, size=rng.integers(4, 12))
        shift = PLANTED.loadings[picks] @ rng.normal(size=RANK)
        yield picks, rng.normal(shift, np.sqrt(PLANTED.variances[picks]))


def summed(samples):
    members = [np.eye(COMPONENTS)[picks].T for picks, _ in samples]
    pairs = [(member, offsets) for member, (_, offsets) in zip(members, samples, strict=True)]
    counts = np.array([member.sum(axis=1) for member in members])
    sums = np.array([member @ offsets for member, offsets in pairs])
    return Statistics(counts, sums), sum(member @ offsets**2 for member, offsets in pairs)


def dense(model, picks):
    loadings = model.loadings[picks].reshape(-1, RANK)
    return loadings, loadings @ loadings.T + np.diag(model.variances[picks].ravel())


def rounds(samples, count):
    start = random_factors(np.ones((COMPONENTS, WIDTH)), RANK, np.random.default_rng(2))
    return list(islice(fit_factors(start, *summed(samples)), count))


def test_the_action_vector_is_the_conditional_mean():
    samples = list(draw(300))
    vectors = PLANTED.action_vectors(summed(samples)[0])
    for (picks, offsets), vector in zip(samples, vectors, strict=True):
        loadings, covariance = dense(PLANTED, picks)
        np.testing.assert_allclose(
            vector, loadings.T @ np.linalg.solve(covariance, offsets.ravel())
        )


def test_em_raises_the_likelihood():
    samples = list(draw(60))
    likelihoods = [
        sum(multivariate_normal.logpdf(x.ravel(), cov=dense(model, c)[1]) for c, x in samples)
        for model in rounds(samples, 8)
    ]
    assert np.diff(likelihoods).min() > -1e-6
    assert likelihoods[-1] > likelihoods[0] + 10


def test_em_finds_planted_parameters():
    found = rounds(list(draw(3000)), 15)[-1]
    ours, planted = (model.loadings.reshape(-1, RANK) for model in (found, PLANTED))
    assert subspace_angles(ours, planted).max() < 0.05
    np.testing.assert_allclose(ours @ ours.T, planted @ planted.T, atol=0.3)
    np.testing.assert_allclose(found.variances, PLANTED.variances, rtol=0.1)
