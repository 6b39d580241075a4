"""Lord of the Rings, the co-operative game for two to five hobbits."""
