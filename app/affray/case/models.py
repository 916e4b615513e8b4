"""The models of a case. It keeps a copy of each, and changes one only when the reviewer asks."""

import shutil
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from affray.case.case import Case
from affray.case.records import ModelUsed, Scoring
from affray.core.errors import AffrayError
from affray.core.files import sha256, writing
from affray.detect.protocols import Detector
from affray.detect.registry import DETECTORS
from affray.footage.identity import Identity

FOLDER = "models"


def detector_of(case: Case, topic: str) -> Detector | None:
    """None if the case's model is not at hand. A topic without one yet takes the active model."""
    scoring = case.refresh().scorings[topic]
    if scoring.model is None and topic in DETECTORS:
        return choose(case, topic)
    return detector_at_hand(case, topic)


def detector_at_hand(case: Case, topic: str) -> Detector | None:
    """None if the case has no model for the topic, or one that is lost or can no longer run."""
    scoring = case.refresh().scorings.get(topic)
    if scoring and (path := _find(case, scoring)):
        with suppress(AffrayError):
            return _load(topic, path)
    return None


def active_detector(topic: str) -> Detector:
    return _load(topic, _kind(topic).model_files()[0])


def choose(case: Case, topic: str, path: Path | None = None) -> Detector:
    """Look for a topic with this model, or the active one, from now on. Verdicts stay."""
    path = path or _kind(topic).model_files()[0]
    detector = _load(topic, path)
    model = detector.model
    figures = model.threshold, model.misses, model.misses_with_opinion
    used = ModelUsed(model.name, model.sha256, path.absolute(), *figures)
    _keep_copy(case, used, path)
    with case.change() as change:
        scorings = change.before.scorings
        old = scorings.get(topic, Scoring(topic, detector.topic, place=len(scorings)))
        if (new := Scoring(topic, detector.topic, used, old.threshold, old.place)) != old:
            change.put(new)
        if old.model != used:
            facts = {"name": used.name, "sha256": used.sha256, "threshold": used.threshold}
            change.log("model", topic=topic, **facts)
    _drop_unused_copies(case)
    return detector


def keep_copies(case: Case) -> None:
    """Copy in any model that the case lacks, while this computer still has it."""
    for scoring in case.records.scorings.values():
        if scoring.model and (copy := _copy_of(case, scoring.model)) and not copy.exists():
            _find(case, scoring)


def _find(case: Case, scoring: Scoring) -> Path | None:
    """A file with the model's hash. If that is not the case's own copy, the copy is restored."""
    if (used := scoring.model) is None:
        return None
    installed = DETECTORS[scoring.id].model_files() if scoring.id in DETECTORS else []
    for path in filter(None, [_copy_of(case, used), *installed, used.path]):
        if _has_hash(path, used.sha256):
            with suppress(OSError):  # a full disk must not stop the model from being used
                _keep_copy(case, used, path)
            return path
    return None


def _keep_copy(case: Case, used: ModelUsed, original: Path) -> None:
    if (copy := _copy_of(case, used)) and not _has_hash(copy, used.sha256):
        copy.parent.mkdir(exist_ok=True)
        with writing(copy) as scratch:
            shutil.copyfile(original, scratch)


def _drop_unused_copies(case: Case) -> None:
    used = {_copy_of(case, it.model) for it in case.refresh().scorings.values() if it.model}
    for copy in (case.folder / FOLDER).glob("*.model") if case.folder else ():
        if copy not in used:
            copy.unlink(missing_ok=True)


def _copy_of(case: Case, used: ModelUsed) -> Path | None:
    """The hash comes from the case's file, so it is checked before it becomes part of a path."""
    if case.folder and used.sha256.isalnum():
        return case.folder / FOLDER / f"{used.sha256}.model"
    return None


def _kind(topic: str) -> type[Detector]:
    if topic not in DETECTORS:
        raise AffrayError(f"This Affray cannot look for “{topic}”.")
    return DETECTORS[topic]


def _has_hash(path: Path, digest: str) -> bool:
    with suppress(OSError, AffrayError):
        return path.is_file() and _hash_once(path, Identity.of(path)) == digest
    return False


@lru_cache(64)
def _hash_once(path: Path, identity: Identity) -> str:
    return sha256(path)


def _load(topic: str, path: Path) -> Detector:
    if not path.is_file():
        raise AffrayError(f"There is no model file at {path}.")
    key = _kind(topic), _hash_once(path, Identity.of(path))
    if (detector := _loaded.get(key)) is None:
        if len(_loaded) > 2 * len(DETECTORS):
            _loaded.clear()
        detector = _loaded[key] = _kind(topic).load(path)
    return detector


# By hash, so that a model and the case's copy of it are loaded once between them.
_loaded: dict[tuple[type[Detector], str], Detector] = {}
