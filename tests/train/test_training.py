import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from affray.cli import app
from affray.core.documents import pack
from affray.core.places import SHIPPED_MODEL
from affray.core.progress import silent
from affray.detect.violence.model import load_model
from affray.train import evaluation
from affray.train.dataset import read_dataset
from affray.train.described import describe_clips
from affray.train.training import Options, train
from tests.opinions import install_stand_in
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


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """A stand-in network that measures how the picture jerks, and a list of what it was shown."""
    asked = []

    def answer(frames):
        asked.append(frames)
        steps = np.abs(np.diff(frames.astype(float), axis=0)).mean(axis=(1, 2, 3))
        return np.array([1.0, steps.mean() / 10, steps.std()])

    monkeypatch.setenv("AFFRAY_NETWORKS", str(tmp_path / "networks"))
    install_stand_in(monkeypatch, answer)
    return asked


def test_a_head_is_fitted_without_test_clips_and_its_features_are_kept(described, asked):
    options = replace(SMALL, second_opinion=True)
    rest = [each for each in described if each.clip.source != "0"]
    held = [it._replace(clip=it.clip._replace(test=True)) for it in described if it not in rest]
    model = train(rest, options, silent)
    count = len(asked)
    assert pack(train(rest + held, options, silent).head) == pack(model.head)
    assert len(asked) == count > 0
    assert model.head.floor <= model.threshold
    assert all(len(fight.shifts) == len(fight.scores) for fight in model.reference)
    fold = evaluation.try_model(model, held, True, silent)
    fight, calm = (result.windows.peak for result in fold.with_opinion)
    assert fight > calm and fight != fold.scored[0].windows.peak


def test_evaluating_a_model_on_its_own_training_clips_says_so(data, tmp_path):
    rows = [f"{data}/{label}-0.mp4,{label}" for label in ("violent", "ordinary")]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label", *rows]), encoding="utf-8")
    affray("train", tmp_path, "-o", tmp_path / "model")
    assert (
        "trained on 2 of these clips"
        in affray("evaluate", data, "--model", tmp_path / "model").output
    )
    assert "trained on" not in affray("evaluate", data, "--model", SHIPPED_MODEL).output
