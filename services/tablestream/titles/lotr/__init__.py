"""Lord of the Rings, the co-operative game for 2 to 5 players. `title.TITLE` is the entry point."""
