"""Recordings: their index, frames, sound and clock, and cutting them."""
