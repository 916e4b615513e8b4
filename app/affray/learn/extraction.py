"""Fitting an extractor, which needs no labels: PCA, the UAM and T for each kind of descriptor."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from affray.core.errors import AffrayError
from affray.core.progress import Progress
from affray.learn.described import Described
from affray.model.attributes import Statistics, fit_attributes
from affray.model.extractor import Descriptors, Extractor, Stream, Vocabulary, evidence_weight
from affray.model.factors import fit_factors, random_factors
from affray.motion import RECIPE

# These bound the memory that training takes, however many clips there are.
MOST_REGIONS = 8000
MOST_DESCRIPTORS = 100_000
ATTRIBUTE_ROUNDS = 15
FACTOR_ROUNDS = 5

T = TypeVar("T")


class Sizes(NamedTuple):
    kinds: tuple[str, ...] = ("hof", "mbh", "change", "shape", "hog")
    width: int = 32  # after PCA
    components: int = 64
    rank: int = 60


def fit_extractor(
    clips: Sequence[Described], sizes: Sizes, rng: np.random.Generator, progress: Progress
) -> Extractor:
    regions = _sample_regions(clips, sizes.kinds, rng)
    streams, blocks = [], []
    for done, kind in enumerate(sizes.kinds):
        progress(done / len(sizes.kinds), f"Fitting the attribute model of {kind}")
        vocabulary = fit_vocabulary(kind, regions, sizes, rng)
        statistics = vocabulary.statistics(regions)
        streams.append(_fit_stream(vocabulary, regions, statistics, sizes.rank, rng))
        blocks += streams[-1].blocks(statistics)
    spreads = [np.full(block.shape[1], block.var(axis=0).sum() + 1e-9) for block in blocks]
    scale = (len(blocks) * np.concatenate(spreads)) ** -0.5
    return Extractor(RECIPE, tuple(streams), np.hstack(blocks).mean(axis=0), scale.astype("f4"))


def fit_vocabulary(
    kind: str, regions: Sequence[Descriptors], sizes: Sizes, rng: np.random.Generator
) -> Vocabulary:
    each = MOST_DESCRIPTORS // len(regions) + 1
    sample = np.vstack([rng.permutation(region[kind])[:each] for region in regions]).astype("f4")
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1][:, : sizes.width].astype(np.float32)
    rounds = fit_attributes((sample - centre) @ axes, sizes.components, rng)
    return Vocabulary(kind, centre, axes, _after(rounds, ATTRIBUTE_ROUNDS)[0])


def _fit_stream(
    vocabulary: Vocabulary,
    regions: Sequence[Descriptors],
    statistics: Statistics,
    rank: int,
    rng: np.random.Generator,
) -> Stream:
    scatter = np.zeros_like(vocabulary.attributes.means)
    for region in regions:
        descriptors = vocabulary.project(region[vocabulary.kind])
        scatter += evidence_weight(descriptors) * vocabulary.attributes.scatter(descriptors)
    start = random_factors(vocabulary.attributes.variances, rank, rng)
    return Stream(vocabulary, _after(fit_factors(start, statistics, scatter), FACTOR_ROUNDS)[0])


def _sample_regions(
    clips: Sequence[Described], kinds: Sequence[str], rng: np.random.Generator
) -> list[Mapping[str, np.ndarray]]:
    """A fair sample, by reservoir, of all the clips' regions."""
    kept: list[Mapping[str, np.ndarray]] = []
    for seen, region in enumerate(region for clip in clips for region in clip.regions()):
        if seen < MOST_REGIONS:
            kept.append({kind: region[kind] for kind in kinds})
        elif (place := rng.integers(seen + 1)) < MOST_REGIONS:
            kept[place] = {kind: region[kind] for kind in kinds}
    if not kept:
        raise AffrayError("Nothing moves in any of the clips, so there is nothing to learn from.")
    return kept


def _after(rounds: Iterator[T], count: int) -> T:
    return next(islice(rounds, count - 1, None))
