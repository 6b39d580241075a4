"""How AI seats play: each option is tried on what the seat knows, and a learnt evaluation picks the best."""
