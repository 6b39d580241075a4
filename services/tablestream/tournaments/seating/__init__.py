"""Who sits where. Pure functions of a field, its history and a seeded generator; people are numbers."""
