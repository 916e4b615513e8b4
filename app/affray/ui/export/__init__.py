"""Dialogs that export evidence, and the redaction editor."""
