"""Foreground and moving regions, which any detector may use. Arrays in, arrays out."""

TICK = 0.1
"""Seconds. Frames are picked by time, so the frame rate does not change what motion looks like."""
