"""Keeps matches' logs and due work in Redis."""
