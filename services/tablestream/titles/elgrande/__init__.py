"""El Grande, the classic base game for 2 to 5 players. `title.TITLE` is the entry point."""
