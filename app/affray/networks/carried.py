"""Finding a network in a folder that was carried to a machine with no connection."""

import os
from collections.abc import Iterator
from pathlib import Path

from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.progress import Progress
from affray.networks import catalogue, hub, store
from affray.networks.catalogue import Network

_POINTER = b"version https://git-lfs"


class NotCarried(AffrayError):
    """The folder holds nothing that could be this network, whole or damaged."""


def find(network: Network, source: Path, progress: Progress) -> Path:
    """The hub's file or another machine's installed folder, checked, from anywhere in `source`.

    The file is known by its size and hash, since browsers and the hub's cache rename it.
    """
    installed_name = store.location(network).name
    sizes = {known.size for known in catalogue.NETWORKS}  # their files share one name
    faults = []
    for path in _files(source, progress):
        if path.name == store.HASHES and path.parent.name == installed_name:
            if store.is_whole(path.parent):
                return path.parent
            faults.append(f"{path.parent} is damaged.")
        elif (size := path.stat().st_size) == network.size:
            if sha256(path, progress) == network.sha256:
                return path
            faults.append(f"{path} is damaged or is another file: its SHA-256 is wrong.")
        elif size not in sizes and (path.name.startswith(network.file) or path == source):
            faults.append(_wrong_size(network, path, size))
    advice = f"Download {hub.address(network)} and give the folder that holds it."
    if faults:
        raise AffrayError(f"{faults[0]} {advice}")
    nothing = f"does not hold the network {network.name}" if source.exists() else "does not exist"
    raise NotCarried(f"{source} {nothing}. {advice}")


def _files(source: Path, progress: Progress) -> Iterator[Path]:
    if source.is_file():
        yield source
    for folder, _, names in os.walk(source.absolute()):
        progress(0.0, f"Looking in {folder}")
        yield from filter(os.path.isfile, (Path(folder, name) for name in sorted(names)))


def _wrong_size(network: Network, path: Path, size: int) -> str:
    with path.open("rb") as file:
        if file.read(len(_POINTER)) == _POINTER:
            return f"{path} only points to the real file, which `git lfs pull` would fetch."
    return f"{path} is unfinished or is another file: it has {size:,} bytes, not {network.size:,}."
