"""Answering questions from what a scan has stored."""
