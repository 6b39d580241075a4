"""The games. Each package here registers itself through the `tablestream.titles` entry point."""
