"""Keeps tournaments' logs, lists and due work in Redis."""
