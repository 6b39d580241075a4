"""Matchmaking: who players are, and how they get a seat."""
