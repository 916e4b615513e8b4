"""Searching the footage: asking, and showing the hits."""
