"""Finished matches as messages and files, and their verification."""
