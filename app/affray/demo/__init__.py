"""A synthetic street scene, for trying Affray without footage."""
