"""Decides what a series does, and works out its tables. It has no I/O and no clock."""
