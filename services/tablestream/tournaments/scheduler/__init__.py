"""Moves tournaments along without being asked: rounds, time limits, matches and results."""
