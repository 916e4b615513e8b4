"""The library of clips that verdicts produce, and learning from it."""
