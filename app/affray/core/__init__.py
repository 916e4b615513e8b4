"""Values and small tools that every other part shares."""
