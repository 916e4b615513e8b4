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


def save_results(folds: Sequence[Fold], first: Figures, both: Figures | None, folder: Path) -> None:
    """`first` are the figures of the first stage alone."""
    clips = []
    for number, (model, results, with_opinion) in enumerate(folds, 1):
        save_model(model, folder / f"fold-{number}.npz")
        peaks = {result.clip.name: result.windows.peak for result in with_opinion}
        clips += [
            {
                "file": result.clip.name,
                "fold": number,
                "peak_score": result.windows.peak,
                "peak_score_with_opinion": peaks.get(result.clip.name),
            }
            for result in results
        ]
    document = {"schema": 1, **asdict(first), "with_opinion": both and asdict(both), "clips": clips}
    (folder / "figures.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
    curves = {"First stage alone": first.trade_off}
    curves |= {"With a second opinion": both.trade_off} if both else {}
    plot_trade_off(curves, folder / "trade-off.png")


def load_folds(folder: Path) -> list[tuple[Model, set[str]]]:
    """Each fold's model, and the names of the clips that it has not seen."""
    clips = json.loads((folder / "figures.json").read_text(encoding="utf-8"))["clips"]
    return [
        (load_model(folder / f"fold-{n}.npz"), {c["file"] for c in clips if c["fold"] == n})
        for n in sorted({clip["fold"] for clip in clips})
    ]
