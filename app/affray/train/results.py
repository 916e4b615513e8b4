"""An evaluation as files: its figures, its plot, and the model of each fold."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from affray.core.errors import AffrayError
from affray.detect.violence.model import Model, load_model, save_model
from affray.train.evaluation import Fold
from affray.train.figures import Figures
from affray.train.plot import plot_trade_off


def prepare_folder(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise AffrayError(f"{folder} is not empty. Give a new folder for the results.")


def save_results(folds: Sequence[Fold], figures: Figures, folder: Path) -> None:
    clips = []
    for number, (model, results) in enumerate(folds, 1):
        save_model(model, folder / f"fold-{number}.npz")
        clips += [
            {"file": result.clip.name, "fold": number, "peak_score": result.windows.peak}
            for result in results
        ]
    document = {"schema": 1, **asdict(figures), "clips": clips}
    (folder / "figures.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
    plot_trade_off(figures.trade_off, folder / "trade-off.png")


def load_folds(folder: Path) -> list[tuple[Model, set[str]]]:
    """Each fold's model, and the names of the clips that it has not seen."""
    clips = json.loads((folder / "figures.json").read_text(encoding="utf-8"))["clips"]
    return [
        (load_model(folder / f"fold-{n}.npz"), {c["file"] for c in clips if c["fold"] == n})
        for n in sorted({clip["fold"] for clip in clips})
    ]
