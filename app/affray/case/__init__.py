"""The case: recordings, verdicts and the audit log, in SQLite."""
