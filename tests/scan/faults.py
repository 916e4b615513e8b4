"""Tasks that go wrong as decoders do. Workers import them from here."""

import os
import threading
from pathlib import Path

from affray.scan.tasks import analyse, index_file


def echo(shared, progress, value):
    return shared, value


def crash(*_):
    os._exit(1)


def hang(*_):
    threading.Event().wait()


def slip(*_):
    raise KeyError("slip")


def index_or_crash(stages, progress, path, *options):
    return (crash if "poison" in path.name else index_file)(stages, progress, path, *options)


def crash_in_the_middle(stages, progress, index, chunk, *options):
    task = crash if "torn" in index.path.name and chunk.span.holds(15) else analyse
    return task(stages, progress, index, chunk, *options)


def crash_once(stages, progress, index, chunk, *options):
    """Leaves a mark beside the recording, so that the next attempt succeeds."""
    mark = Path(f"{index.path}.crashed")
    if chunk.span.holds(15) and not mark.exists():
        mark.touch()
        crash()
    return analyse(stages, progress, index, chunk, *options)
