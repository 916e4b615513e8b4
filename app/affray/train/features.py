"""The network's features for regions of labelled clips, worked out once and kept on disk."""

from collections.abc import Sequence
from contextlib import suppress

import joblib
import numpy as np

from affray.core.documents import pack, unpack
from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.flags import Scores
from affray.core.progress import Progress
from affray.detect.violence import crops
from affray.detect.violence.detector import crop_key
from affray.detect.violence.opinion import Opinions
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.train.described import Described
from affray.train.parallel import on_threads


def ask_network(asked: Sequence[tuple[Described, Scores]], progress: Progress) -> list[Opinions]:
    """The features of some moments of each clip, as a scan would get them."""
    jobs = (joblib.delayed(_opinions)(clip, moments) for clip, moments in asked)
    return list(on_threads(jobs, len(asked), progress, "Asking the network"))


def _opinions(clip: Described, moments: Scores) -> Opinions:
    """Folds mostly choose the same moments, so a clip's file gathers all that were ever asked."""
    file = clip.file.with_name(f"{clip.sha256}-{crop_key()}.features")
    known: dict[str, np.ndarray] = {}
    with suppress(FileNotFoundError, AffrayError):
        known = unpack(file.read_bytes(), dict[str, np.ndarray], file)
    names = [
        f"{span[0]:.3f} {box}"
        for span, box in zip(moments.spans, moments.boxes.tolist(), strict=True)
    ]
    if new := [row for row, name in enumerate(names) if name not in known]:
        with Reader(read_index(clip.clip.path)) as reader:
            found = crops.features(reader, moments.spans[new], moments.boxes[new])
            known |= {names[new[row]]: features for row, features in found}
        with writing(file) as scratch:
            scratch.write_bytes(pack(known))
    return Opinions.of(moments, {row: known[it] for row, it in enumerate(names) if it in known})
