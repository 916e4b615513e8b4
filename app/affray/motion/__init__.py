"""Foreground, regions and motion descriptors. Arrays in, arrays out."""

RECIPE = 1
"""Rises with any change to the descriptors: a model fits only the recipe it was trained on."""
