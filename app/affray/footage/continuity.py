"""What the header of one H.264 or H.265 picture says about the pictures before it."""

from enum import IntEnum
from typing import NamedTuple


class Break(IntEnum):
    NONE = 0
    POSSIBLE = 1  # a valid stream may do this, so it is a loss only if the timestamps skip too
    CERTAIN = 2  # a picture that this one is built on is missing
    BEFORE_INTRA = 3  # pictures are missing, but this one needs none of them


class Continuity(NamedTuple):
    kind: Break
    missing: int  # about how many pictures


UNBROKEN = Continuity(Break.NONE, 0)
