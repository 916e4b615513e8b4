"""The violence detector, the stage that gives it action vectors, and its second opinion."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from affray.core.documents import pack
from affray.core.flags import Scores
from affray.core.keys import code_digest, work_key
from affray.core.samples import Samples
from affray.core.span import Span
from affray.core.topic import Topic
from affray.detect.violence import DESCRIPTOR_CODE, VIOLENCE, versions
from affray.detect.violence.extractor import Extractor
from affray.detect.violence.model import Model
from affray.detect.violence.opinion import Opinions
from affray.detect.windows import HOP
from affray.networks.catalogue import XCLIP, Network

if TYPE_CHECKING:
    from affray.footage.reader import Reader
    from affray.motion.scene import Window

_CHOICE_CODE = ("core/smoothing.py", "detect/violence/opinion.py", "detect/violence/classifiers.py")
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


def crop_key() -> str:
    """Of all that a region's features depend on, besides the footage."""
    return work_key(code_digest("detect/violence/crops.py"), XCLIP.sha256, XCLIP.recipe)


@dataclass(frozen=True)
class NetworkOpinion:
    """X-CLIP's features for the regions that reach the model's floor."""

    key: str
    choose: Callable[[Samples], Scores]
    output: ClassVar[type[Opinions]] = Opinions
    network: ClassVar[Network] = XCLIP
    reach: ClassVar[float] = HOP

    def wanted(self, outputs: Sequence[Samples]) -> Scores:
        [samples] = outputs
        return self.choose(samples)

    @staticmethod
    def run(reader: "Reader", moments: Scores) -> Opinions:
        from affray.detect.violence import crops

        return Opinions.of(moments, dict(crops.features(reader, moments.spans, moments.boxes)))

    def answered(self, output: Opinions) -> list[Span]:
        return [Span(*span) for span in output.spans.tolist()]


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

    @cached_property
    def second_opinion(self) -> NetworkOpinion | None:
        head = self.model.head
        if head is None or head.recipe != XCLIP.recipe:
            return None
        choice = pack((self.model.classifier, self.model.calibration, head.floor))
        code = code_digest(*_CHOICE_CODE)
        key = work_key(self.stages[0].key, crop_key(), code, hashlib.sha256(choice).hexdigest())
        return NetworkOpinion(key, self.model.moments_to_check)

    def score(self, outputs: Sequence[Samples], opinions: Opinions | None) -> Scores:
        [samples] = outputs
        return self.model.score(samples, opinions)
