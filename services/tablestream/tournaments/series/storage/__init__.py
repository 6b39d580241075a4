"""Keeps series' logs, lists and due work in Redis."""
