import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from affray.core.errors import AffrayError
from affray.train.dataset import LabelledClip, read_dataset
from affray.train.folds import FOLDS, assign_folds

SAVED = {
    "clean": "file,label,source\na/é.mp4,violent,x\nb.mp4,ordinary,y\n",
    "by Excel": "\ufeffFile;Label;Source\r\na\\é.mp4;Violent;X\r\nb.mp4;Ordinary;Y\r\n;;\r\n",
    "titled": 'My clips,,\n\nsource, label, file\nx, Fight, "a/é.mp4"\n\ny, Non-Fight ,b.mp4',
    "with tabs": "file\tlabel\tsource\na/é.mp4\tViolence\tx\nb.mp4\tNonViolence\ty\n",
}


def table(folder, text, encoding="utf-8"):
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    return folder / "labels.csv"


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    assert read_dataset(table(tmp_path, SAVED[way])) == [
        LabelledClip(tmp_path / "a" / "é.mp4", "a/é.mp4", True, "x"),
        LabelledClip(tmp_path / "b.mp4", "b.mp4", False, "y"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\na.mp4,maybe\n", "line 2: 'maybe'"),
        ("file,label,use\na.mp4,violent,tset\n", "line 2: the use 'tset'"),
        ("file,label\n,violent\n", "line 2: no file"),
        ("name,class\na.mp4,violent\n", "no header row"),
        ("file,label\n", "no labelled clips"),
        ("file,label\na.mp4,violent\na.mp4,ordinary\n", "listed twice"),
        ("file,label\né.mp4,violent\n", "CSV UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(AffrayError, match=message):
        read_dataset(table(tmp_path, text, "cp1252"))


def test_folders_as_public_sets_ship_them(tmp_path):
    names = ["train/Fight/abc_0.avi", "train/NonFight/abc_1.avi", "val/Violence/V_1.mp4"]
    for name in [*names, "README.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [(c.name, c.violent, c.source, c.test) for c in read_dataset(tmp_path)] == [
        (names[0], True, "abc", False),
        (names[1], False, "abc", False),
        (names[2], True, names[2], True),
    ]


@given(st.integers(2, 30), st.integers(2, 30))
def test_sources_of_each_label_are_spread_over_the_folds(violent, ordinary):
    clips = [LabelledClip(None, "", n < violent, str(n)) for n in range(violent + ordinary)]
    folds = assign_folds(clips, np.random.default_rng(0))
    for label in (True, False):
        loads = np.bincount([folds[c.source] for c in clips if c.violent == label], minlength=FOLDS)
        assert np.ptp(loads) <= 1
