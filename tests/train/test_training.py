import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from affray.cli import app
from affray.core.progress import silent
from affray.detect.violence.model import load_model
from affray.train import evaluation
from affray.train.dataset import read_dataset
from affray.train.described import describe_clips
from affray.train.training import Options, train
from tests.streets import SIZE, street
from tests.videos import write_video

SOURCES = 6
SMALL = Options(components=4)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Each camera sees one body that jerks about, and one that glides past."""
    folder, rows = tmp_path_factory.mktemp("data"), ["file,label,source"]
    for source in range(SOURCES):
        rng = np.random.default_rng(source)
        paths = {
            "violent": rng.normal(100, 4, (35, 2)),
            "ordinary": 60 + np.outer(range(35), rng.uniform(1, 2, 2)),
        }
        for label, path in paths.items():
            frames = [street(tuple(place), seed=source) for place in path]
            name = f"{label}-{source}.mp4"
            write_video(folder / name, 35, size=SIZE, draw=lambda n, _, frames=frames: frames[n])
            rows.append(f"{name},{label},{source}")
    (folder / "labels.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("shared-home")


@pytest.fixture(autouse=True)
def warm_cache(affray_home, cache, monkeypatch):
    monkeypatch.setenv("AFFRAY_HOME", str(cache))


@pytest.fixture
def described(data):
    return describe_clips(read_dataset(data), 1, silent, pytest.fail)


def affray(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--components", "4", "--copies", "1"])


def test_a_seed_gives_one_model_and_test_clips_leave_no_trace(described):
    extra = [each._replace(clip=each.clip._replace(test=True)) for each in described[:4]]
    one, same = (train(clips, SMALL, silent) for clips in (described, extra + described))
    assert (one.extractor.digest, one.threshold) == (same.extractor.digest, same.threshold)
    np.testing.assert_array_equal(one.classifier.weights, same.classifier.weights)
    assert train(described, replace(SMALL, seed=1), silent).threshold != one.threshold


def test_no_fold_is_fitted_to_a_source_that_it_scores(described, monkeypatch):
    fitted = []

    def watched(clips, *rest):
        fitted.append({each.clip.source for each in clips})
        return train(clips, *rest)

    monkeypatch.setattr(evaluation, "train", watched)
    folds = list(evaluation.cross_validate(described, SMALL, silent))
    for sources, fold in zip(fitted, folds, strict=True):
        assert sources.isdisjoint(outcome.clip.source for outcome in fold.scored)
    assert sum(len(fold.scored) for fold in folds) == 2 * SOURCES


def test_evaluate_writes_figures_and_a_plot(data, tmp_path):
    result = affray("evaluate", data, "-o", tmp_path / "out")
    figures = json.loads((tmp_path / "out" / "figures.json").read_text(encoding="utf-8"))
    assert (result.exit_code, "Worst misses" in result.output) == (0, True)
    assert figures["sets"]["all"]["estimates"]["auc"]["value"] > 0.9
    assert (tmp_path / "out" / "trade-off.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("classifier", ["svm", "esda", "knn"])
def test_evaluation_scores_a_clip_as_a_scan_does(data, tmp_path, classifier):
    model = tmp_path / "model"
    assert affray("train", data, "-o", model, "--classifier", classifier).exit_code == 0
    assert affray("evaluate", data, "--model", model, "-o", tmp_path / "out").exit_code == 0
    first = json.loads((tmp_path / "out" / "figures.json").read_text(encoding="utf-8"))["clips"][0]
    arguments = ["scan", data / first["file"], "--model", model, "--json", tmp_path / "scan.json"]
    CliRunner().invoke(app, list(map(str, arguments)))
    [scanned] = json.loads((tmp_path / "scan.json").read_text(encoding="utf-8"))["recordings"]
    assert scanned["peak_score"] == pytest.approx(first["peak_score"], abs=0.01)


def test_a_bad_clip_is_named_and_a_recall_that_cannot_be_measured_is_not_made_up(data, tmp_path):
    rows = [f"{data}/violent-0.mp4,violent", f"{data}/ordinary-1.mp4,ordinary", "gone.mp4,violent"]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *rows]), encoding="utf-8")
    result = affray("train", tmp_path, "-o", tmp_path / "model")
    assert (result.exit_code, "Skipped gone.mp4" in result.output) == (1, True)
    assert load_model(tmp_path / "model").misses is None


def test_a_clip_past_the_limit_is_skipped(data, tmp_path):
    write_video(tmp_path / "long.mp4", 4 * 1801, rate=4, size=(48, 32))
    skipped = []
    clip = read_dataset(data)[0]._replace(path=tmp_path / "long.mp4")
    assert describe_clips([clip], 0, silent, skipped.append) == []
    assert "longer than 30 minutes" in skipped[0]


def test_training_never_writes_over_a_clip(data):
    before = (data / "violent-0.mp4").read_bytes()
    assert "not a model" in str(affray("train", data, "-o", data / "violent-0.mp4").exception)
    assert (data / "violent-0.mp4").read_bytes() == before
