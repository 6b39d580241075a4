"""Turns a match's versions into updates, and hands them to the streams that watch it."""
