"""Logs that change their lists and their due work in the same write: those of tournaments and of series."""
