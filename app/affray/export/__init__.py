"""Clips, stills, redaction, the report and the package."""
