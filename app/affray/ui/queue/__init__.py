"""The review queue, and judging what is in it."""
