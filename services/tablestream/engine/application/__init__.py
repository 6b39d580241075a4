"""Carries out commands and queries on matches that are held in memory."""
