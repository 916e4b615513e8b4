"""Where installed networks are kept, and whether they are whole.

Each has a folder, named after it and its recipe, that appears only when it is complete.
"""

import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.places import home

if TYPE_CHECKING:
    from affray.networks.catalogue import Network

GRAPH, WEIGHTS, HASHES = "graph.onnx", "weights.bin", "SHA256SUMS"


class NetworkUnavailable(AffrayError):
    """A network is not installed, is damaged, or cannot be loaded."""


def folder() -> Path:
    chosen = os.environ.get("AFFRAY_NETWORKS")
    return Path(chosen).absolute() if chosen else home("networks")


def location(network: "Network") -> Path:
    return folder() / f"{network.name}.{network.recipe}"


def download_path(network: "Network") -> Path:
    """Where the hub's file lies from the start of its download until the network is built."""
    return folder() / f"{network.name}.download"


def downloaded(network: "Network") -> int:
    path = download_path(network)
    return path.stat().st_size if path.exists() else 0


def is_installed(network: "Network") -> bool:
    """Reads no file, so it is also true of a damaged network. `check` tells them apart."""
    return location(network).is_dir()


def check(network: "Network") -> None:
    """Raise `NetworkUnavailable` unless every byte is as it was installed."""
    if not is_installed(network):
        trouble = "is not installed"
    elif not _is_still_whole(location(network)):
        trouble = f"in {folder()} is damaged or cannot be read"
    else:
        return
    raise NetworkUnavailable(
        f"The network {network.name} {trouble}. Run `affray networks install`."
    )


def _is_still_whole(built: Path) -> bool:
    """Files are hashed again only once they have been touched."""
    try:
        states = tuple((built / name).stat() for name in (GRAPH, WEIGHTS, HASHES))
    except OSError:
        return False
    return _was_whole(built, tuple((it.st_size, it.st_mtime_ns, it.st_ctime_ns) for it in states))


@lru_cache(8)
def _was_whole(built: Path, states: object) -> bool:
    return is_whole(built)


def is_whole(built: Path) -> bool:
    try:
        return (built / HASHES).read_bytes() == list_hashes(built)
    except OSError:
        return False


def list_hashes(built: Path) -> bytes:
    """As `sha256sum` would write them."""
    return "".join(f"{sha256(built / name)}  {name}\n" for name in (GRAPH, WEIGHTS)).encode()
