"""A match's state, and what commands make of it. Nothing here is async or does I/O."""
