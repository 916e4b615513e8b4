"""The pretrained networks that Affray can install."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from affray.networks import xclip

if TYPE_CHECKING:
    import onnx

    from affray.networks.graph import Weights


@dataclass(frozen=True)
class Network:
    name: str
    repository: str  # on the Hugging Face hub
    revision: str  # a commit, so that a later upload changes nothing
    file: str  # its weights, as safetensors
    size: int  # of that file, in bytes
    sha256: str  # of that file
    terms: str
    build: Callable[["Weights"], "onnx.ModelProto"]
    recipe: int  # raise it when the outputs change: what an older recipe built is then not used


XCLIP = Network(
    name="xclip",
    repository="microsoft/xclip-base-patch32",
    revision="a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    file="model.safetensors",
    size=786_414_772,
    sha256="abf286e8cdd0612761c3e42d3a55eca998382dfa67a04a0f3fdcdfa4f150cdbb",
    terms="MIT",
    build=xclip.build,
    recipe=1,
)

NETWORKS = (XCLIP,)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"
