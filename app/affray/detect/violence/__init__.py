"""Violence, found by action vectors under a universal attribute model."""

RECIPE = 2
"""Rises with any change to the descriptors: a model fits only the recipe it was trained on."""
