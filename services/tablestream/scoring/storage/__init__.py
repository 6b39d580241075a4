"""Keeps the ledger and its index in Redis."""
