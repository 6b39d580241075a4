"""How AI seats play El Grande."""
