"""A case as a reviewer sees it: the board, verdicts and settings."""
