"""Tournaments: seating, standings, their event log and their service."""
