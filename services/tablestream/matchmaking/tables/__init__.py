"""Tables, from opening to rematch."""
