"""Foreground, regions and motion descriptors. Arrays in, arrays out."""

RECIPE = 2
"""Rises with any change to the descriptors: a model fits only the recipe it was trained on."""

TICK = 0.1
"""Seconds. Frames are picked by time, so the frame rate does not change what motion looks like."""
