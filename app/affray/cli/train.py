"""Commands that train and evaluate models."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from affray.cli.terminal import complain, progress_bar
from affray.core.errors import AffrayError

if TYPE_CHECKING:
    from affray.core.misses import Misses
    from affray.train.dataset import LabelledClip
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

NoNetworks = Annotated[bool, typer.Option("--no-networks", help="Leave out the second opinion.")]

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
    no_networks: NoNetworks = False,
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
    options = training.Options(
        name or output.stem, classifier, components, seed, _has_networks(no_networks)
    )
    described, skipped = _describe(data, copies)
    with progress_bar() as progress:
        model = training.train(described, options, progress)
    save_model(model, output)
    typer.echo(f"Wrote {output}, with a threshold of {model.threshold:.3f}.")
    typer.echo(f"Alone, its first stage {_missed(model.misses)}")
    if model.head:
        typer.echo(f"With a second opinion it {_missed(model.head.misses)}")
    elif options.second_opinion:
        typer.echo("There are too few sources of fights to fit a second opinion.")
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
    no_networks: NoNetworks = False,
) -> None:
    """Measure detection on labelled clips, in folds grouped by source."""
    from affray.detect.violence.model import load_model
    from affray.train import evaluation, results
    from affray.train.figures import measure
    from affray.train.training import Options

    given = load_model(model) if model else None
    if output:
        results.prepare_folder(output)
    networks = _has_networks(no_networks)
    described, skipped = _describe(data, 0 if given else copies)
    with progress_bar() as progress:
        if given:
            folds = [evaluation.try_model(given, described, networks, progress)]
        else:
            options = Options("fold", classifier, components, seed, networks)
            folds = list(evaluation.cross_validate(described, options, progress))
    first = measure([result for fold in folds for result in fold.scored])
    _print(first, "The first stage alone")
    both = None
    if all(fold.with_opinion for fold in folds):
        both = measure([result for fold in folds for result in fold.with_opinion])
        _print(both, "\nWith a second opinion")
    if given:
        _warn_if_seen(evaluation.seen_in_training(given, described))
    if output:
        results.save_results(folds, first, both, output)
    raise typer.Exit(1 if skipped else 0)


def _has_networks(refused: bool) -> bool:
    """A damaged network stops the command now, and not after a quarter of an hour."""
    from affray.networks.catalogue import XCLIP
    from affray.networks.store import check, is_installed

    if refused:
        return False
    if not is_installed(XCLIP):
        typer.echo("There is no second opinion, because the networks are not installed.")
        return False
    check(XCLIP)
    return True


def _missed(misses: "Misses | None") -> str:
    if misses is None:
        return "could not be measured: that needs two sets, or sources, of 20 fights each."
    return (
        f"missed {misses.lowest:.0%} to {misses.highest:.0%} of unseen fights, by kind of camera."
    )


def _warn_if_seen(seen: "list[LabelledClip] | None") -> None:
    if seen is None:
        complain(
            "This model does not say what it was trained on. If on these clips, they flatter it."
        )
    elif seen:
        names = ", ".join(clip.name for clip in seen[:3]) + ", …" * (len(seen) > 3)
        complain(
            f"The model was trained on {len(seen):,} of these clips ({names}), "
            "so the figures flatter it."
        )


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


def _print(figures: "Figures", heading: str) -> None:
    from rich.console import Console
    from rich.table import Table

    measures = {
        "accuracy": "Accuracy",
        "precision": "Precision",
        "recall": "Recall",
        "auc": "AUC",
        "ordinary_flagged": "Ordinary flagged",
    }
    columns = ["False alarms an hour", "Time flagged"]
    sets = Table("Set", "Violent / ordinary", *measures.values(), *columns, box=None)
    for name, each in figures.sets.items():
        cells = [str(each.estimates.get(measure, "")) for measure in measures]
        sets.add_row(name, f"{each.violent} / {each.ordinary}", *cells, *_rates(each.alarms))
    points = Table("Fights found", "Threshold", *columns, box=None)
    for point in figures.trade_off:
        points.add_row(f"{point.recall:.0%}", f"{point.threshold:.3f}", *_rates(point.alarms))

    console = Console(markup=False, emoji=False, highlight=False, width=190)
    console.print(f"{heading}, at the model's own threshold, with 95% intervals:", sets)
    if figures.trade_off:
        console.print("\nAt other thresholds:", points)
    for title, clips in [("misses", figures.misses), ("false alarms", figures.false_alarms)]:
        lines = [f"  {score:.3f}  {name}" for name, score in clips] or ["  none"]
        console.print(f"\nWorst {title}:", *lines, sep="\n")


def _rates(alarms: "Alarms | None") -> list[str]:
    return [f"{alarms.per_hour:.0f}", f"{alarms.time_flagged:.1%}"] if alarms else []
