"""False alarms against recall, as a picture."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from affray.core.files import writing
from affray.train.figures import Point
from affray.train.training import RECALL


def plot_trade_off(points: Sequence[Point], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    recalls = [point.recall for point in points]
    series = {
        "False alarms an hour": [point.alarms.per_hour for point in points],
        "Ordinary time flagged (%)": [100 * point.alarms.time_flagged for point in points],
    }
    for axes, (title, values) in zip(figure.subplots(1, 2), series.items(), strict=True):
        axes.plot(recalls, values, marker="o", markersize=4, clip_on=False)
        axes.axvline(RECALL, color="grey", linestyle=":", label="default threshold")
        axes.set(title=title, xlabel="Fights found", ylim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
        axes.legend(frameon=False)
    with writing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)
