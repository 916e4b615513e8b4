"""What a scan keeps so that searches need no decoding: movement, paths, and the still scene."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from affray.core.keys import code_digest, work_key
from affray.detect.traces.stored import Traces

if TYPE_CHECKING:
    from affray.detect.traces.sketch import Sketch
    from affray.motion.scene import Window


class TraceStage:
    """A window gives only a sketch. Paths need more time than that, so `join` does the work.

    OpenCV is loaded late, since only a worker needs it.
    """

    output = Traces

    @property
    def key(self) -> str:
        return work_key(code_digest("detect/traces/*.py"))

    def run(self, window: "Window") -> "Sketch":
        from affray.detect.traces.sketch import sketch

        return sketch(window)

    def join(self, parts: Sequence["Sketch"]) -> Traces:
        from affray.detect.traces.movement import movement_in
        from affray.detect.traces.paths import paths_in
        from affray.detect.traces.scenery import scenery_in

        return Traces(movement_in(parts), paths_in(parts), scenery_in(parts))


TRACES = TraceStage()
