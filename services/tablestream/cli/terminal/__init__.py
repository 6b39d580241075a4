"""Playing, watching and replaying matches in a terminal."""
