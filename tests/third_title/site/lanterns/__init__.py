"""Lanterns: a tiny bidding game that uses every part of the title contract.

Everyone holds three cards from a deck of five each of 1 to 6. In each round the leader, who moves on clockwise from
seat 0, names whether the highest or the lowest bid wins, and then a stake of 1 to 3 points. All bid a card in secret.
The best bids each win the stake, unless a loser snuffs the round by discarding a 1. Then hands are refilled.
At any time a seat may swap a card for the top of the deck. There are three swaps for the whole table, which cost
0, 1 and 2 points. The most points win.
"""
