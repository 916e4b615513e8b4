"""The library of labelled clips, and learning from it."""
