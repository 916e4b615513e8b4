"""Playing footage: the playhead, decoding, pictures and sound."""
