"""Each set, scored by a model that was fitted without any of it. It needs the networks.

    python -m benchmarks.left_out_sets FOOTAGE [SET...]

A network that had only learned what each set looks like would gain nothing here. To save time,
every model uses the shipped extractor, which was fitted to all the sets but saw no labels.
"""

import sys
from pathlib import Path

import numpy as np

from affray.core.places import SHIPPED_MODEL
from affray.core.progress import silent
from affray.detect.violence.model import load_model
from affray.train.dataset import read_dataset
from affray.train.described import describe_clips
from affray.train.evaluation import try_model
from affray.train.figures import measure
from affray.train.training import Options, fill_bags, train_on_vectors

MEASURES = {"auc": "{:.3f}", "recall": "{:.0%}", "ordinary_flagged": "{:.0%}"}


def main(footage, names):
    clips = [clip for clip in read_dataset(footage) if not clip.test]
    described, extractor = (
        describe_clips(clips, 3, silent, print),
        load_model(SHIPPED_MODEL).extractor,
    )
    bags = fill_bags(described, extractor, silent)
    print("| Left out | AUC | Fights found | Ordinary clips flagged |\n|---|---|---|---|")
    for name in names or sorted({clip.collection for clip in clips}):
        held = [each for each in described if each.clip.collection == name]
        sources = {each.clip.source for each in held}
        rows = [row for row, bag in enumerate(bags) if bag.clip.source not in sources]
        rest = [described[row] for row in rows], [bags[row] for row in rows]
        rng = np.random.default_rng(0)
        model = train_on_vectors(*rest, extractor, Options(second_opinion=True), rng, silent)
        _, *both = try_model(model, held, True, silent)
        estimates = [measure(scored).sets[name].estimates for scored in both]
        cells = [
            " / ".join(style.format(each[key].value) for each in estimates if key in each)
            for key, style in MEASURES.items()
        ]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
