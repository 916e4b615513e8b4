"""Showing who is who: identification stills, pointers and named people."""
