"""El Grande, the classic base game for 2 to 5 players. `game.ElGrande` is the rules, and `title.TITLE` the title."""
