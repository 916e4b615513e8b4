"""Fitting an extractor, which needs no labels: PCA, the UAM and T for each kind of descriptor."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

import joblib
import numpy as np

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.detect.violence import RECIPE
from affray.detect.violence.attributes import Statistics, fit_attributes
from affray.detect.violence.extractor import (
    Descriptors,
    Extractor,
    Stream,
    Vocabulary,
    evidence_weight,
)
from affray.detect.violence.factors import fit_factors, random_factors
from affray.train.described import Described
from affray.train.parallel import on_threads

WIDTH = 32  # of a descriptor, after PCA
RANK = 60  # of an action vector
LENGTH = 384  # of the final vector
# These bound the memory that training takes, however many clips there are.
MOST_REGIONS = 6000
MOST_DESCRIPTORS = 100_000
ATTRIBUTE_ROUNDS = 15
FACTOR_ROUNDS = 4

T = TypeVar("T")


def fit_extractor(
    clips: Sequence[Described], components: int, rng: np.random.Generator, progress: Progress
) -> Extractor:
    regions = sample_regions(clips, rng)
    kinds = list(regions[0])
    jobs = (
        joblib.delayed(fit_stream)(kind, regions, components, own_rng)
        for kind, own_rng in zip(kinds, rng.spawn(len(kinds)), strict=True)
    )
    streams, blocks = [], []
    for stream, statistics in on_threads(jobs, len(kinds), progress, "Fitting attribute models"):
        streams.append(stream)
        blocks += stream.blocks(statistics)
    spreads = [np.full(block.shape[1], block.var(axis=0).sum() + 1e-9, "f4") for block in blocks]
    scale = np.concatenate(spreads) ** -0.5
    rows = np.hstack(blocks)
    axes = scale[:, None] * _principal_axes(rows * scale, LENGTH)
    return Extractor(RECIPE, tuple(streams), rows.mean(axis=0), axes)


def fit_stream(
    kind: str, regions: Sequence[Descriptors], components: int, rng: np.random.Generator
) -> tuple[Stream, Statistics]:
    """The stream for one kind of descriptor, and the regions' statistics under it."""
    vocabulary = _fit_vocabulary(kind, regions, components, rng)
    statistics = vocabulary.statistics(regions)
    scatter = np.zeros_like(vocabulary.attributes.means)
    for region in regions:
        descriptors = vocabulary.project(region[kind])
        scatter += evidence_weight(descriptors) * vocabulary.attributes.scatter(descriptors)
    start = random_factors(vocabulary.attributes.variances, RANK, rng)
    factors = _nth(fit_factors(start, statistics, scatter), FACTOR_ROUNDS)
    return Stream(vocabulary, factors), statistics


def sample_regions(clips: Sequence[Described], rng: np.random.Generator) -> list[Descriptors]:
    """Sample regions equally from quota clip, so that long clips do not dominate."""
    quota = -(-MOST_REGIONS // len(clips))
    kept: list[Descriptors] = []
    for number in rng.permutation(len(clips))[:MOST_REGIONS]:
        regions = clips[number].regions()
        for row in rng.permutation(len(regions))[:quota]:
            kept.append({kind: array.copy() for kind, array in regions[row].items()})
    if len(kept) < 2:
        raise AffrayError("Nothing moves in the clips, so there is nothing to learn from.")
    return kept


def _fit_vocabulary(
    kind: str, regions: Sequence[Descriptors], components: int, rng: np.random.Generator
) -> Vocabulary:
    quota = -(-MOST_DESCRIPTORS // len(regions))
    sample = np.vstack([rng.permutation(region[kind])[:quota] for region in regions]).astype("f4")
    centre, axes = sample.mean(axis=0), _principal_axes(sample, WIDTH)
    rounds = fit_attributes((sample - centre) @ axes, components, rng)
    return Vocabulary(kind, centre, axes, _nth(rounds, ATTRIBUTE_ROUNDS)[0])


def _principal_axes(rows: np.ndarray, most: int) -> np.ndarray:
    axes = np.linalg.eigh(np.cov(rows.T))[1]
    return np.ascontiguousarray(axes[:, ::-1][:, :most], np.float32)


def _nth(rounds: Iterator[T], count: int) -> T:
    return next(islice(rounds, count - 1, None))
