"""Training and evaluating a violence model on labelled clips."""
