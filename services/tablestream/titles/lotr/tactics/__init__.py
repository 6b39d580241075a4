"""How AI seats play: each option is tried on what the seat knows, and a learnt valuation picks the best."""
