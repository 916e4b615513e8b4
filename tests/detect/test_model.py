import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from affray.core.errors import AffrayError
from affray.core.places import SHIPPED_MODEL
from affray.core.samples import Samples
from affray.detect.violence import RECIPE
from affray.detect.violence.model import load_model, save_model


@pytest.fixture(scope="module")
def shipped():
    return load_model(SHIPPED_MODEL)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_the_shipped_model_is_small_and_fits_the_descriptors(shipped):
    assert SHIPPED_MODEL.stat().st_size < 25_000_000
    assert shipped.extractor.recipe == RECIPE


def test_a_saved_model_scores_as_before(shipped, tmp_path):
    save_model(shipped, tmp_path / "copy")
    copy, fight = load_model(tmp_path / "copy"), shipped.reference[0]
    samples = Samples(fight.scores.spans, fight.scores.boxes, fight.vectors, views=None)
    assert copy.extractor.digest == shipped.extractor.digest
    np.testing.assert_array_equal(copy.score(samples).values, shipped.score(samples).values)


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_model_file_runs_no_code(tmp_path, wrapped):
    path, trap = tmp_path / "model.npz", Trap(tmp_path / "sprung")
    if wrapped:
        np.savez(path, format=np.array(trap, object))
    else:
        path.write_bytes(pickle.dumps(trap))
    with pytest.raises(AffrayError, match="not an Affray model"):
        load_model(path)
    assert not trap.path.exists()


@pytest.mark.parametrize("damage", [lambda b: b[:-999], lambda b: b[:9999] + b"x" * 9 + b[10008:]])
def test_a_damaged_model_is_refused(tmp_path, damage):
    (tmp_path / "model").write_bytes(damage(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(AffrayError, match="damaged"):
        load_model(tmp_path / "model")


def test_parts_that_do_not_fit_are_refused(shipped, tmp_path):
    extractor = replace(shipped.extractor, axes=shipped.extractor.axes[:, :5])
    save_model(replace(shipped, extractor=extractor, reference=()), tmp_path / "model")
    with pytest.raises(AffrayError, match="damaged"):
        load_model(tmp_path / "model")


def test_a_newer_format_is_refused(tmp_path):
    np.savez(tmp_path / "model.npz", format=99)
    with pytest.raises(AffrayError, match="newer Affray"):
        load_model(tmp_path / "model.npz")
