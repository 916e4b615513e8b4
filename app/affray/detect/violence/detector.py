"""The violence detector, and the stage that gives it action vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from affray.core.flags import Scores
from affray.core.keys import code_digest, work_key
from affray.core.samples import Samples
from affray.core.topic import Topic
from affray.detect.violence import DESCRIPTOR_CODE, VIOLENCE, versions
from affray.detect.violence.extractor import Extractor
from affray.detect.violence.model import Model

if TYPE_CHECKING:
    from affray.footage.reader import Reader
    from affray.motion.scene import Window

_VECTOR_CODE = [
    f"detect/violence/{name}.py" for name in ("detector", "extractor", "attributes", "factors")
]


@dataclass(frozen=True)
class ActionVectors:
    """A box and a vector for each moving region. OpenCV is slow to load, so it loads at need."""

    extractor: Extractor
    output: ClassVar[type[Samples]] = Samples

    @cached_property
    def key(self) -> str:
        return work_key(code_digest(*DESCRIPTOR_CODE, *_VECTOR_CODE), self.extractor.digest)

    def run(self, window: "Window") -> Samples:
        from affray.detect.violence.describe import describe

        span, view, boxes, regions = describe(window)
        if not regions:
            return Samples.empty()
        spans, views = np.tile(span, (len(boxes), 1)), np.tile(view, (len(boxes), 1, 1))
        return Samples(spans, boxes, self.extractor.vectors(regions), views)

    def join(self, parts: Sequence[Samples]) -> Samples:
        return Samples.join(parts)

    def read(self, reader: "Reader", windows: np.ndarray) -> Samples:
        """What a scan gives for some windows, worked out in this process."""
        from affray.detect.observe import observe

        return Samples.join(map(self.run, observe(reader, windows)))


@dataclass(frozen=True, eq=False)
class ViolenceDetector:
    model: Model
    topic: ClassVar[Topic] = VIOLENCE

    @staticmethod
    def model_files() -> list[Path]:
        return [it.path for it in sorted(versions.versions(), key=lambda it: not it.active)]

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(versions.load_usable(path))

    @cached_property
    def stages(self) -> tuple[ActionVectors]:
        return (ActionVectors(self.model.extractor),)

    def score(self, outputs: Sequence[Samples]) -> Scores:
        [samples] = outputs
        return self.model.score(samples)
