"""The keys under which work on footage is stored: in the cache, in a case and for training.

A key is a digest of everything that the work depends on, its source code included. So results
from two versions of Affray are never mixed, and nobody has to remember to raise a number.
"""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# What decides the frames that any stage is given: reading, chunks, windows and skipping.
_SHARED_CODE = ("footage/*.py", "motion/*.py", "detect/*.py", "scan/*.py")


def work_key(*parts: object) -> str:
    """`parts` are what the work depends on besides the shared code, such as `code_digest(...)`."""
    return hashlib.sha256(ascii((code_digest(*_SHARED_CODE), parts)).encode()).hexdigest()[:32]


@cache
def code_digest(*patterns: str) -> str:
    """Of the package's files that match. Reading them as text evens out line endings."""
    paths = sorted(path for pattern in patterns for path in _PACKAGE.glob(pattern))
    texts = (path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256("".join(texts).encode()).hexdigest()
