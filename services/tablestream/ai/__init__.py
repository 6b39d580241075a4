"""AI seats. Nothing here knows a title."""
