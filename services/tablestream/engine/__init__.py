"""The one generic host of matches, run once a title."""
