"""The pretrained networks that Affray can install."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from affray.networks import detr, xclip

if TYPE_CHECKING:
    import onnx

    from affray.networks.graph import Weights


@dataclass(frozen=True)
class Network:
    name: str
    gain: str  # what it lets Affray do, as words that can follow "to"
    repository: str  # on the Hugging Face hub
    revision: str  # a commit, so that a later upload changes nothing
    file: str  # its weights, as safetensors
    size: int  # of that file, in bytes
    sha256: str  # of that file
    built_size: int  # roughly, in bytes
    terms: str
    build: Callable[["Weights"], "onnx.ModelProto"]
    recipe: int  # raise it when the outputs change: what an older recipe built is then not used


XCLIP = Network(
    name="xclip",
    gain="roughly halve false alarms",
    repository="microsoft/xclip-base-patch32",
    revision="a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    file="model.safetensors",
    size=786_414_772,
    sha256="abf286e8cdd0612761c3e42d3a55eca998382dfa67a04a0f3fdcdfa4f150cdbb",
    built_size=130_000_000,
    terms="MIT",
    build=xclip.build,
    recipe=1,
)

DETR = Network(
    name="detr",
    gain="find people and vehicles",
    repository="facebook/detr-resnet-50",
    revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    file="model.safetensors",
    size=166_587_896,
    sha256="830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
    built_size=115_000_000,
    terms="Apache-2.0",
    build=detr.build,
    recipe=1,
)

NETWORKS = (XCLIP, DETR)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
