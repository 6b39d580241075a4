"""One module for each `tablestream` command. They parse flags and print."""
