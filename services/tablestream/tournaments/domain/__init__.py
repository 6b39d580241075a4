"""A tournament's state, and the decisions that change it. Nothing here is async or does I/O."""
