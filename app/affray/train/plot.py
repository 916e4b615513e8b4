"""False alarms against recall, as a picture."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from affray.core.files import writing
from affray.train.figures import Point


def plot_trade_off(curves: Mapping[str, Sequence[Point]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    measures: dict[str, Callable[[Point], float]] = {
        "False alarms an hour": lambda point: point.alarms.per_hour,
        "Ordinary time flagged (%)": lambda point: 100 * point.alarms.time_flagged,
    }
    for axes, (title, measure) in zip(figure.subplots(1, 2), measures.items(), strict=True):
        for name, points in curves.items():
            recalls, values = [point.recall for point in points], list(map(measure, points))
            axes.plot(recalls, values, marker="o", markersize=4, clip_on=False, label=name)
        axes.set(title=title, xlabel="Fights found", ylim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
        axes.legend(frameon=False)
    with writing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)
