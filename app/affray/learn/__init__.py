"""Labelled sets, training, evaluation and the library."""
