"""`tablestream bench`: what a move costs, as a ratio to the bare transport in the same run."""
