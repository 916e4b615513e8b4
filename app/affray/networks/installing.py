"""Installing and removing networks."""

import errno
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
from filelock import FileLock, Timeout
from onnx.external_data_helper import set_external_data
from safetensors import safe_open

from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress, part, silent
from affray.networks import carried, hub, store
from affray.networks.catalogue import Network, megabytes

_SMALL_TENSOR = 1024  # bytes. Shapes must stay in the graph, where they are read while loading


def install(
    networks: Sequence[Network], source: Path | None = None, progress: Progress = silent
) -> list[Network]:
    """Install those that are missing or damaged, from `source` or else the hub, and return them.

    One that fails does not stop the others, and `source` need not hold them all.
    """
    needed = [network for network in networks if not store.is_whole(store.location(network))]
    if not needed:
        return []
    installed, absent, failures = [], [], []
    bounds = np.cumsum([0, *(it.size for it in needed)]) / sum(it.size for it in needed)
    with _changing_the_store():
        for network, (start, end) in zip(needed, pairwise(bounds.tolist()), strict=True):
            try:
                _install(network, source, part(progress, start, end))
                installed.append(network)
            except carried.NotCarried as error:
                absent.append(str(error))
            except AffrayError as error:
                failures.append(str(error))
    if failures or not installed:
        done = [f"The network {network.name} was installed." for network in installed]
        raise AffrayError("\n".join(dict.fromkeys([*done, *failures, *absent])))
    return installed


def remove(networks: Sequence[Network]) -> None:
    """Also removes unfinished downloads, and what other versions of Affray installed."""
    with _changing_the_store():
        for network in networks:
            for folder in _builds(network):
                shutil.rmtree(folder)
            store.download_path(network).unlink(missing_ok=True)


def _install(network: Network, source: Path | None, progress: Progress) -> None:
    built = store.folder() / f"{network.name}.unfinished"
    shutil.rmtree(built, ignore_errors=True)  # left by a kill
    to_download = 0 if source else network.size - store.downloaded(network)
    _check_room(to_download + network.built_size)
    getting, building = part(progress, 0.0, 0.95), part(progress, 0.95, 1.0)
    found = carried.find(network, source, getting) if source else _download(network, getting)
    built.mkdir()
    try:
        if found.is_dir():
            for name in (store.GRAPH, store.WEIGHTS, store.HASHES):
                shutil.copyfile(found / name, built / name)
        else:
            _build(network, found, built, building)
        for path in built.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
        store.download_path(network).unlink(missing_ok=True)
        for outdated in set(_builds(network)) - {built}:
            shutil.rmtree(outdated)
        built.rename(store.location(network))
    finally:
        shutil.rmtree(built, ignore_errors=True)


def _download(network: Network, progress: Progress) -> Path:
    path = store.download_path(network)
    hub.download(network, path, part(progress, 0.0, 0.95))
    if sha256(path, part(progress, 0.95, 1.0)) != network.sha256:
        path.unlink()
        raise hub.download_failed(network, "what arrived had the wrong SHA-256, and was deleted")
    return path


def _build(network: Network, weights: Path, built: Path, progress: Progress) -> None:
    with safe_open(weights, "numpy") as tensors:
        read, count = set(), len(tensors.keys())

        def tensor(name: str) -> np.ndarray:
            read.add(name)
            progress(len(read) / count, f"Building {network.name}")
            return tensors.get_tensor(name)

        model = network.build(tensor)
    # Weights in a file of their own are mapped, not parsed, which saves each worker 80 MB.
    for constant in model.graph.initializer:
        if len(constant.raw_data) > _SMALL_TENSOR:
            set_external_data(constant, store.WEIGHTS)
    (built / store.WEIGHTS).touch()  # onnx would make it private, though a folder may be shared
    onnx.save(model, built / store.GRAPH)
    (built / store.HASHES).write_bytes(store.list_hashes(built))


def _builds(network: Network) -> list[Path]:
    """AFFRAY_NETWORKS may name a folder that holds other things too."""
    ours = re.compile(rf"{re.escape(network.name)}\.(\d+|unfinished)")
    return [path for path in store.folder().iterdir() if ours.fullmatch(path.name)]


def _check_room(needed: int) -> None:
    if (free := shutil.disk_usage(store.folder()).free) < needed:
        raise _disk_full(f"Installing needs {megabytes(needed)}, and {megabytes(free)} is free")


def _disk_full(fact: str) -> AffrayError:
    return AffrayError(
        f"{fact} at {store.folder()}. Make room and try again, "
        "or set AFFRAY_NETWORKS to a folder on another disk."
    )


@contextmanager
def _changing_the_store() -> Iterator[None]:
    try:
        store.folder().mkdir(parents=True, exist_ok=True)
        with FileLock(store.folder() / ".lock", timeout=0):
            yield
    except Timeout as error:
        raise AffrayError(
            "Another Affray is installing or removing networks. Wait until it has finished."
        ) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _disk_full("The disk is full") from error
        raise
