"""Starting and stopping a watch, and showing its alerts."""
