"""What a flag is about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """A case stores its topics, so that its queue and its report need no detector."""

    id: str  # such as `violence`: the `kind` of a flag in a scan's JSON
    noun: str  # as in "free of violence"
    events: str  # as in "it misses some fights"
    caveat: str  # for the report: how it is detected, and what is missed or wrongly flagged
    join_seconds: float  # flags this close together are one
