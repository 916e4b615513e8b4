"""Violence, found by action vectors under a universal attribute model."""

from affray.core.topic import Topic

VIOLENCE = Topic(
    id="violence",
    noun="violence",
    events="fights",
    caveat="The model scores motion in windows of about two seconds, and flags those that reach "
    "the threshold. It recognises no people, weapons or intent. A single blow, a small, dark or "
    "hidden figure, a scuffle in a wide view and a threat without movement are the most easily "
    "missed. Running, play and crowds can raise false alarms.",
    join_seconds=3.0,  # a fight has lulls
)

RECIPE = 2
"""Raise this when the descriptors change their meaning: a model fits only its own recipe."""

DESCRIPTOR_CODE = tuple(
    f"detect/violence/{name}.py"
    for name in ("describe", "flow", "cells", "trajectories", "descriptors")
)
