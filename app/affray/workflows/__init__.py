"""Long work on a case: scanning, teaching and exporting."""
