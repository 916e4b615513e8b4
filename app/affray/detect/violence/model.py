"""A model, and its file: plain arrays and JSON, so that loading one can run no code."""

import math
import zipfile
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from affray.core.errors import AffrayError, NewerFormat
from affray.core.files import sha256, writing
from affray.core.flags import Scores
from affray.core.misses import Misses
from affray.core.samples import Samples
from affray.detect.violence.classifiers import Classifier, margins
from affray.detect.violence.correction import Correction, shifted
from affray.detect.violence.extractor import Extractor
from affray.detect.violence.opinion import Head, Opinions, moments_to_check

FORMAT = 2  # a file of format 1 only lacks the fields that have defaults
LARGEST = 1 << 30  # bytes, unpacked


@dataclass(frozen=True)
class Calibration:
    """The logistic curve that turns a margin into a score from 0 to 1."""

    slope: float
    offset: float

    def scores(self, margins: np.ndarray) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh((self.slope * margins + self.offset) / 2)


@dataclass(frozen=True)
class Reference:
    """A fight, with the scores that its regions got from a classifier that had not seen it.

    It holds no view, so that a trained model carries no picture of its footage.
    """

    scores: Scores
    vectors: np.ndarray  # (n, d)
    shifts: tuple[float, ...] = ()  # in log-odds, from a head that had not seen it


@dataclass(frozen=True)
class Model:
    name: str
    extractor: Extractor
    classifier: Classifier
    calibration: Calibration
    threshold: float
    vectors: np.ndarray  # (n, d): what the classifier was fitted to
    violent: np.ndarray  # (n,)
    reference: tuple[Reference, ...]
    correction: Correction | None = None  # what it has learned from reviewers
    head: Head | None = None  # for the second opinion
    misses: Misses | None = None  # without a second opinion
    trained_on: tuple[str, ...] | None = None  # the start of each clip's SHA-256
    sha256: str = ""  # of the file that it was loaded from

    @property
    def misses_with_opinion(self) -> Misses | None:
        return self.head.misses if self.head else None

    def uncorrected(self, samples: Samples) -> Scores:
        values = self.calibration.scores(margins(self.classifier, samples.vectors))
        return Scores(samples.spans, samples.boxes, values)

    def moments_to_check(self, samples: Samples) -> Scores:
        """Learning does not change them, so a learned model needs no new look at the footage."""
        return moments_to_check(self.uncorrected(samples), self.head.floor if self.head else np.inf)

    def score(self, samples: Samples, opinions: Opinions | None = None) -> Scores:
        scores = self.uncorrected(samples)
        values = self.correction.apply(scores.values, samples) if self.correction else scores.values
        if self.head and opinions:
            values = shifted(values, self.head.shifts(scores, opinions))
        return replace(scores, values=values)


def save_model(model: Model, path: Path) -> None:
    """Arrays of one type are stored end to end, since a thousand small ones load slowly."""
    pools: dict[str, list[np.ndarray]] = defaultdict(list)

    def keep(array: np.ndarray) -> tuple[str, int, tuple[int, ...]]:
        pool = pools[array.dtype.name]
        start = sum(map(len, pool))
        pool.append(array.ravel())
        return array.dtype.name, start, array.shape

    layout = msgspec.json.encode(replace(model, sha256=""), enc_hook=keep)
    arrays = {name: np.concatenate(pool) for name, pool in pools.items()}
    arrays |= {"format": np.array(FORMAT), "layout": np.frombuffer(layout, np.uint8)}
    with writing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise AffrayError(f"There is no model file at {path}.")
    try:
        model = _read(path)
        _try_out(model)
    except (ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise AffrayError(f"{path} is damaged, or is not an Affray model ({error}).") from error
    return replace(model, sha256=sha256(path))


def _read(path: Path) -> Model:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
        assert arrays.zip is not None
        if sum(member.file_size for member in arrays.zip.infolist()) > LARGEST:
            raise AffrayError(f"{path} unpacks to more than the 1 GB that a model may hold.")
        if int(arrays["format"]) > FORMAT:
            raise NewerFormat(path)
        pools = dict(arrays)
    if not all(np.isfinite(pool).all() for pool in pools.values()):
        raise ValueError("it holds a value that is not a number")

    def fetch(_: type, place: tuple[str, int, list[int]]) -> np.ndarray:
        name, start, shape = place
        return pools[name][start : start + math.prod(shape)].reshape(shape)

    return msgspec.json.decode(pools["layout"].tobytes(), type=Model, dec_hook=fetch)


def _try_out(model: Model) -> None:
    """Score a made-up region, so that parts which do not fit fail now and not in a scan."""
    vocabularies = [stream.vocabulary for stream in model.extractor.streams]
    region = {vocabulary.kind: vocabulary.centre[None] for vocabulary in vocabularies}
    vectors = model.extractor.vectors([region])
    if not np.isfinite(margins(model.classifier, vectors)).all() or not 0 <= model.threshold <= 1:
        raise ValueError("it gives no usable scores")
    if model.head and not np.isfinite(model.head.margins(model.head.centre[None])).all():
        raise ValueError("its second opinion gives no usable scores")
    if model.correction:
        model.correction.check(vectors.shape[1])
