"""Reads lists of entrants from files."""
