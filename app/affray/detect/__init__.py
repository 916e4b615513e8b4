"""What a detector is, the windows that all of them judge, and a folder for each."""
