"""Foreground, regions and motion descriptors. Arrays in, arrays out."""
