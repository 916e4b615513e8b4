"""Table 1 of Mudgal, Punj and Pillai (2021), filled in folds grouped by source.

    python -m benchmarks.paper_table FOOTAGE

As in the paper, a clip is one action vector of one descriptor. Everything is fitted in the
training folds. Prints accuracy (%) and AUC as Markdown.
"""

import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import joblib
import numpy as np
from sklearn.metrics import roc_auc_score

from affray.core.progress import silent
from affray.detect.violence.attributes import Statistics
from affray.detect.violence.classifiers import FITS, Examples, margins
from affray.detect.violence.extractor import unit
from affray.train.dataset import read_dataset
from affray.train.described import describe_clips
from affray.train.extraction import fit_stream
from affray.train.folds import FOLDS, assign_folds

COLUMNS = list(product(["hof", "mbh"], [256, 512, 1024]))
ROWS = {"svm": "SVM", "esda": "ESDA", "knn": "k-NN", "super": "Super action vector, SVM"}


def fold_margins(described, held, kind, components):
    """The margins of the held-out clips, for each row of the table."""
    rng = np.random.default_rng(0)
    clips = [[{kind: region[kind]} for region in each.regions()] for each in described]
    regions = [r for clip, out in zip(clips, held, strict=True) if not out for r in clip]
    stream, _ = fit_stream(kind, regions, components, rng)
    uam = stream.vocabulary.attributes
    counts = np.zeros((len(clips), *uam.weights.shape), np.float32)
    sums = np.zeros((len(clips), *uam.means.shape), np.float32)
    for row, clip in enumerate(clips):
        if clip:
            counts[row], sums[row] = (a.sum(axis=0) for a in stream.vocabulary.statistics(clip))
    statistics = Statistics(counts, sums)
    scale = np.sqrt(uam.weights[:, None] / uam.variances).ravel()
    supers = (uam.super_vector(statistics) - uam.means.ravel()) * scale
    actions = stream.factors.action_vectors(statistics)
    violent = np.array([each.clip.violent for each in described])[~held]

    def classify(name, vectors):
        vectors = unit(vectors - vectors[~held].mean(axis=0))
        # The scanner's SVM favours violent examples; these sets are balanced.
        examples = Examples(vectors[~held], violent, np.where(violent, 1.0, 2.0))
        return margins(FITS[name](examples, rng), vectors[held])

    return {name: classify(name, actions) for name in FITS} | {"super": classify("svm", supers)}


def table(described):
    folds = assign_folds([each.clip for each in described], np.random.default_rng(0))
    fold_of = np.array([folds[each.clip.source] for each in described])
    violent = np.array([each.clip.violent for each in described])
    cases = list(product(COLUMNS, range(FOLDS)))
    jobs = (joblib.delayed(fold_margins)(described, fold_of == k, *column) for column, k in cases)
    found = defaultdict(lambda: np.zeros(len(described)))
    for (column, fold), result in zip(cases, joblib.Parallel(-1)(jobs), strict=True):
        for row, values in result.items():
            found[row, column][fold_of == fold] = values

    print("| |", " | ".join(f"{kind.upper()} {count}" for kind, count in COLUMNS), "|")
    print("|---" * (len(COLUMNS) + 1) + "|")
    for row, title in ROWS.items():
        cells = [
            f"{100 * np.mean((values > 0) == violent):.1f} / {roc_auc_score(violent, values):.2f}"
            for values in (found[row, column] for column in COLUMNS)
        ]
        print("|", title, "|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    for name in ("scf", "hockey"):
        print(f"\n{name}\n")
        chosen = [clip for clip in read_dataset(Path(sys.argv[1])) if clip.collection == name]
        table(describe_clips(chosen, 0, silent, print))
