"""Which of the recordings in one file is meant."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Track:
    """Where in its file a recording lies. What is left as None is settled by reading the file."""

    start: int = 0  # the bytes that hold it; places in the index count from `start`
    stop: int | None = None
    stream: int | None = None  # which video stream, as `Demuxer.name_of` has it
    channel: int | None = None  # of a Dahua file
    view: int | None = None  # which of the cameras that take turns in one stream
    # The seconds from the start of the file's first recording to its own, or None if unknown.
    delay: float | None = field(default=0.0, compare=False)
    goes_on: bool = field(default=False, compare=False)  # from the one before, in the same camera
    number: int = field(default=1, compare=False)  # among the file's recordings, as users count

    def name_in(self, path: Path) -> str:
        return path.name if self.number == 1 else f"{path.name} (recording {self.number})"


FIRST = Track()
