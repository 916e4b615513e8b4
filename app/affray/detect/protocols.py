"""The two halves of detection: costly stages that read pixels, and detectors that score them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar

from affray.core.flags import Scores
from affray.core.topic import Topic

if TYPE_CHECKING:
    from affray.motion.scene import Window

Output = TypeVar("Output")


class Stage(Protocol[Output]):
    """Work on pixels. It runs in a worker, so it is pickled, and its output is stored by chunk.

    All the stages of a scan are shown the same windows, so each frame is decoded only once.
    """

    @property
    def key(self) -> str:
        """From `core.keys.work_key`. Detectors share a stage by using the same key."""

    @property
    def output(self) -> type[Output]:
        """A type that `core.documents.pack` can store."""

    def run(self, window: "Window") -> Output:
        """It must depend on this window alone, or chunks and resuming would change the result."""

    def join(self, parts: Sequence[Output]) -> Output:
        """The outputs of a chunk's windows as one. There may be none."""


class ModelFacts(Protocol):
    """What cases and reports say of a model."""

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    @property
    def threshold(self) -> float: ...

    @property
    def recall(self) -> float | None:
        """The share of unseen events that reached the threshold, if that was measured."""


class Detector(Protocol):
    """Scores one topic with one model. It reads stored outputs and never decodes, so is cheap."""

    topic: ClassVar[Topic]

    @staticmethod
    def model_files() -> Sequence[Path]:
        """The models on this computer, the active one first."""

    @classmethod
    def load(cls, path: Path) -> Self:
        """Raises `AffrayError` for a file that it cannot use."""

    @property
    def model(self) -> ModelFacts: ...

    @property
    def stages(self) -> Sequence[Stage]: ...

    def score(self, outputs: Sequence[Any]) -> Scores:
        """The scored regions of one chunk, given the output of each of its stages."""
