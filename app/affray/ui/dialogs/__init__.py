"""Dialogs that ask for details of a case, or show them."""
