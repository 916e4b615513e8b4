"""Which model a case is scanned with. It keeps that one until the reviewer chooses another."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from affray.case.case import Case
from affray.case.records import ModelUsed
from affray.core.errors import AffrayError
from affray.detect.violence import versions
from affray.detect.violence.model import Model
from affray.footage.identity import Identity


def model_of(case: Case) -> Model:
    """The case's model. If it has none on this computer, it takes the active one."""
    return model_at_hand(case) or choose(case, versions.active_model_path())


def model_at_hand(case: Case) -> Model | None:
    if used := case.refresh().details.model:
        for path in dict.fromkeys([used.path, *(it.path for it in versions.versions())]):
            with suppress(AffrayError):
                if (model := _load(path)).sha256 == used.sha256:
                    return model
    return None


def choose(case: Case, path: Path) -> Model:
    model = _load(path)
    used = ModelUsed(
        name=model.name,
        sha256=model.sha256,
        path=path.absolute(),
        extractor=model.extractor.digest,
        threshold=model.threshold,
        recall=model.recall,
    )
    with case.change() as change:
        if change.before.details.model != used:
            change.update(change.before.details, model=used)
            change.log("model", name=used.name, sha256=used.sha256, threshold=used.threshold)
    return model


def _load(path: Path) -> Model:
    return _load_once(path, Identity.of(path) if path.is_file() else None)


@lru_cache(2)
def _load_once(path: Path, identity: Identity | None) -> Model:
    return versions.load_usable(path)
