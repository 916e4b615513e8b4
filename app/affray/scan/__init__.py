"""From a recording to vectors, scores and flags."""
