"""Keeps accounts, tables, tickets and running matches as streams of events, with indexes that follow."""
