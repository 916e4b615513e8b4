"""Running stages over the chunks of recordings, in worker processes."""
