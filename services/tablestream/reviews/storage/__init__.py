"""The reviews that are kept, and those that are wanted."""
