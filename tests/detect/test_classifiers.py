import numpy as np
import pytest
from sklearn.svm import SVC

from affray.detect.violence.classifiers import FITS, GAMMA, PENALTY, Examples, margins
from affray.detect.violence.extractor import unit


def examples(seed):
    rng = np.random.default_rng(seed)
    violent = rng.random(300) < 0.25
    vectors = unit(rng.normal(size=(300, 20)) + np.where(violent, 0.5, -0.5)[:, None])
    return Examples(vectors.astype(np.float16), violent, rng.uniform(0.5, 1, 300))


@pytest.mark.parametrize("kind", FITS)
def test_each_classifier_separates_unseen_examples(kind):
    classifier, unseen = FITS[kind](examples(0), np.random.default_rng(0)), examples(1)
    assert np.mean((margins(classifier, unseen.vectors) > 0) == unseen.violent) > 0.93


def test_the_svm_as_arrays_is_scikit_learns_rbf_svm():
    seen, unseen = examples(0), examples(1).vectors
    theirs = SVC(C=PENALTY, gamma=GAMMA, class_weight={True: 2, False: 1}).fit(*seen)
    ours = FITS["svm"](seen, np.random.default_rng(0))
    np.testing.assert_allclose(margins(ours, unseen), theirs.decision_function(unseen), atol=0.02)
