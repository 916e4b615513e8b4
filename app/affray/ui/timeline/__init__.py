"""The timeline: a lane for each camera, under a clock ruler."""
