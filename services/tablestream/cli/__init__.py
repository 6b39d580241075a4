"""The `tablestream` command."""
