"""The two halves of detection: costly stages that read pixels, and detectors that score them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar

from affray.core.flags import Scores
from affray.core.misses import Misses
from affray.core.span import Span
from affray.core.topic import Topic

if TYPE_CHECKING:
    from affray.footage.reader import Reader
    from affray.motion.scene import Window
    from affray.networks.catalogue import Network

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


class SecondOpinion(Protocol[Output]):
    """A network's closer look at the few moments that a detector's stages have picked out.

    Its output is stored by chunk, like a stage's.
    """

    @property
    def key(self) -> str:
        """From `core.keys.work_key`. It covers whatever chooses the moments, too."""

    @property
    def output(self) -> type[Output]: ...

    @property
    def network(self) -> "Network": ...

    @property
    def reach(self) -> float:
        """The seconds on each side of a moment whose scores its opinion may move as well."""

    def wanted(self, outputs: Sequence[Any]) -> Scores:
        """The moments to look at in a chunk, given each stage's output. The highest go first."""

    @staticmethod
    def run(reader: "Reader", moments: Scores) -> Output:
        """Only this function is sent to the worker."""

    def answered(self, output: Output) -> list[Span]:
        """The moments that got an opinion: damaged ones do not."""


class ModelFacts(Protocol):
    """What cases and reports say of a model."""

    @property
    def name(self) -> str: ...

    @property
    def sha256(self) -> str: ...

    @property
    def threshold(self) -> float: ...

    @property
    def misses(self) -> Misses | None:
        """Without a second opinion. None if that was not measured."""

    @property
    def misses_with_opinion(self) -> Misses | None: ...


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

    @property
    def second_opinion(self) -> SecondOpinion | None:
        """None if the model has none. Its network may or may not be installed."""

    def score(self, outputs: Sequence[Any], opinions: Any | None) -> Scores:
        """The scored regions of one chunk, given each stage's output and any second opinion's."""
