"""Commands that train and evaluate models."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affray.cli.terminal import complain, progress_bar
from affray.core.errors import AffrayError

if TYPE_CHECKING:
    from affray.train.described import Described
    from affray.train.figures import Alarms, Figures

commands = typer.Typer()


class ClassifierName(StrEnum):
    SVM = "svm"
    ESDA = "esda"
    KNN = "knn"


Data = Annotated[
    Path, typer.Argument(help="A labels.csv, or a folder with a sub-folder per label.")
]
Classifier = Annotated[ClassifierName, typer.Option(help="What reads the action vectors.")]
Components = Annotated[int, typer.Option(min=2, max=1024, help="Of each attribute model.")]
Copies = Annotated[int, typer.Option(min=0, max=20, help="Altered copies of each clip to add.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed and clips give the same model.")]

COMPONENTS, COPIES = 64, 3


@commands.command()
def train(
    data: Data,
    output: Annotated[Path, typer.Option("-o", "--output", help="The model file to write.")],
    name: Annotated[str | None, typer.Option(help="As scans and reports will call it.")] = None,
    classifier: Classifier = ClassifierName.SVM,
    components: Components = COMPONENTS,
    copies: Copies = COPIES,
    seed: Seed = 0,
) -> None:
    """Train a model on labelled clips."""
    import zipfile

    from affray.detect.violence.model import save_model
    from affray.train import training

    # Found out now, and not after a quarter of an hour's work.
    if not output.absolute().parent.is_dir():
        raise AffrayError(f"There is no folder {output.absolute().parent} to write the model in.")
    if output.exists() and not zipfile.is_zipfile(output):
        raise AffrayError(f"{output} exists and is not a model, so it will not be replaced.")
    described, skipped = _describe(data, copies)
    options = training.Options(name or output.stem, classifier, components, seed)
    with progress_bar() as progress:
        model = training.train(described, options, progress)
    save_model(model, output)
    found = (
        "There are too few sources of fights to measure how many it finds."
        if model.recall is None
        else f"It found {model.recall:.0%} of the fights from sources that it had not seen."
    )
    typer.echo(f"Wrote {output}, with a threshold of {model.threshold:.3f}. {found}")
    raise typer.Exit(1 if skipped else 0)


@commands.command()
def evaluate(
    data: Data,
    model: Annotated[Path | None, typer.Option(help="Test this model as it is.")] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="A new folder for the figures, plot and fold models."),
    ] = None,
    classifier: Classifier = ClassifierName.SVM,
    components: Components = COMPONENTS,
    copies: Copies = COPIES,
    seed: Seed = 0,
) -> None:
    """Measure detection on labelled clips, in folds grouped by source."""
    from affray.detect.violence.model import load_model
    from affray.train import evaluation, results
    from affray.train.figures import measure
    from affray.train.training import Options

    given = load_model(model) if model else None
    if output:
        results.prepare_folder(output)
    described, skipped = _describe(data, 0 if given else copies)
    with progress_bar() as progress:
        if given:
            folds = [evaluation.Fold(given, evaluation.try_model(given, described, progress))]
        else:
            options = Options("fold", classifier, components, seed)
            folds = list(evaluation.cross_validate(described, options, progress))
    figures = measure([each for fold in folds for each in fold.scored])
    _print(figures)
    if output:
        results.save_results(folds, figures, output)
    raise typer.Exit(1 if skipped else 0)


def _describe(data: Path, copies: int) -> tuple[list["Described"], list[str]]:
    from affray.learn import library
    from affray.train.dataset import read_dataset
    from affray.train.described import describe_clips

    library.update_if_library(data)
    clips = read_dataset(data)
    skipped: list[str] = []
    with progress_bar() as progress:
        described = describe_clips(clips, copies, progress, skipped.append)
    for reason in skipped:
        complain(reason)
    if not described:
        raise AffrayError(f"None of the clips of {data} can be used.")
    return described, skipped


def _print(figures: "Figures") -> None:
    from rich.console import Console
    from rich.table import Table

    measures = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "auc": "AUC"}
    columns = ["False alarms an hour", "Time flagged"]
    sets = Table("Set", "Violent / ordinary", *measures.values(), *columns, box=None)
    for name, each in figures.sets.items():
        cells = [str(each.estimates.get(measure, "")) for measure in measures]
        sets.add_row(name, f"{each.violent} / {each.ordinary}", *cells, *_rates(each.alarms))
    points = Table("Fights found", "Threshold", *columns, box=None)
    for point in figures.trade_off:
        points.add_row(f"{point.recall:.0%}", f"{point.threshold:.3f}", *_rates(point.alarms))

    console = Console(markup=False, emoji=False, highlight=False, width=160)
    console.print("At the model's own threshold, with 95% intervals:", sets)
    if figures.trade_off:
        console.print("\nAt other thresholds:", points)
    for title, clips in [("misses", figures.misses), ("false alarms", figures.false_alarms)]:
        lines = [f"  {score:.3f}  {name}" for name, score in clips] or ["  none"]
        console.print(f"\nWorst {title}:", *lines, sep="\n")


def _rates(alarms: "Alarms | None") -> list[str]:
    return [f"{alarms.per_hour:.0f}", f"{alarms.time_flagged:.1%}"] if alarms else []
