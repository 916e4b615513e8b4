"""The models that this user has learned or brought in, and which of them is active."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from affray.core import places
from affray.core.documents import from_versioned_json, to_json
from affray.core.errors import AffrayError
from affray.core.files import writing
from affray.core.locks import holding
from affray.detect.violence import RECIPE
from affray.detect.violence.model import Model, load_model, save_model

FORMAT = 1
SHIPPED = 0


@dataclass(frozen=True)
class Version:
    number: int
    name: str
    summary: str
    made: datetime | None = None
    base: int = SHIPPED  # the version that learning starts from: itself, unless it was learned
    replaced: int = SHIPPED  # the version that rolling back returns to
    recipe: int = RECIPE
    active: bool = False

    @property
    def path(self) -> Path:
        return _folder() / f"{self.number:04}.npz" if self.number else places.SHIPPED_MODEL


@dataclass(frozen=True)
class _Register:
    format: int = FORMAT
    active: int = SHIPPED
    versions: tuple[Version, ...] = ()


def versions() -> list[Version]:
    """By number. If the active one can no longer run, the shipped model is active instead."""
    register = _read()
    listed = [Version(SHIPPED, "Shipped model", "As it came with Affray"), *register.versions]
    in_use = register.active if listed[register.active].recipe == RECIPE else SHIPPED
    return [_as_listed(version, in_use) for version in listed]


def active() -> Version:
    return next(version for version in versions() if version.active)


def active_model_path() -> Path:
    return active().path


def activate(number: int) -> Version:
    """Make a version active, once it has proved to load."""
    listed = versions()
    if not 0 <= number < len(listed):
        raise AffrayError(f"There is no model {number}. The numbers go up to {len(listed) - 1}.")
    load_usable(listed[number].path)
    with _lock():
        _write(replace(_read(), active=number))
    return active()


def roll_back() -> Version:
    """Return to the model that the active one replaced."""
    if (version := active()).number == SHIPPED:
        raise AffrayError("The shipped model is active: there is nothing to roll back.")
    return activate(version.replaced)


def install(path: Path) -> Version:
    """Copy in a model file from elsewhere, and make it active."""
    return add(load_usable(path), f"Brought in from {path.name}", base=None)


def add(model: Model, summary: str, base: int | None) -> Version:
    """Keep a model as the next version, and make it active. `base` is what it was learned on."""
    with _lock():
        register = _read()
        number = len(register.versions) + 1
        name = model.name if base is None else f"{model.name}, learned {number}"
        origin = number if base is None else base
        version = Version(number, name, summary, datetime.now(), origin, active().number)
        save_model(replace(model, name=name), version.path)
        _write(_Register(FORMAT, number, (*register.versions, version)))
    return active()


def load_usable(path: Path) -> Model:
    model = load_model(path)
    if model.extractor.recipe != RECIPE:
        raise AffrayError(f"{path} was made for another version of Affray, and cannot be used.")
    return model


def _as_listed(version: Version, in_use: int) -> Version:
    if version.recipe != RECIPE:
        return replace(version, summary="Made for an earlier Affray. Learn again to renew it.")
    return replace(version, active=version.number == in_use)


def _folder() -> Path:
    return places.home("models")


def _lock() -> AbstractContextManager[None]:
    return holding(_folder() / ".lock", "the list of models")


def _read() -> _Register:
    file = _folder() / "versions.json"
    return from_versioned_json(file.read_bytes(), _Register, file) if file.exists() else _Register()


def _write(register: _Register) -> None:
    with writing(_folder() / "versions.json") as scratch:
        scratch.write_text(to_json(register), encoding="ascii")
