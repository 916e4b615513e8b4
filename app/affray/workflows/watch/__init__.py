"""Taking footage in as it arrives, and raising alerts. Start reading at `monitor.py`."""
