"""The heuristic's adjustable numbers, which scripts/fit_elgrande_weights.py fits by self-play. Most are in points."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Weights:
    """What things are worth besides points already won."""

    spite: float = 0.62
    """What a point for every opponent costs, against one's own point."""
    rivalry: float = 0.17
    """The share of that which falls on the leading opponent alone, once there has been a general scoring."""

    next_but_one: float = 0.13
    """How much the board counts for the general scoring after the next."""
    next_but_two: float = 0.06
    special_scorings: float = 0.17
    """How much more it counts for each round before the next general scoring."""
    loose_king: float = 0.87
    """How much of the King's bonus counts while he may still be moved."""
    castillo: float = 1.11
    """The first caballero in the Castillo, for the region that it will go to."""
    castillo_later: float = 0.2
    """More for that, by the later scorings."""
    castillo_decay: float = 0.85

    court: float = 1.02
    """The first caballero in court."""
    court_later: float = 1.13
    court_decay: float = 0.72
    evicted: float = 0.42
    """An evicted caballero, to its owner, as a share of one in the Castillo."""
    recall: float = 1.2
    """Scales the gain from placing a recalled caballero."""

    veto: float = 2.44
    veto_patience: float = 0.6
    """The harm that a Veto lets pass, for each root of the turns for which it still holds."""
    take_back: float = 3.89
    intrigue: float = 1.13
    """Scales a stack 1 action's gain."""
    king_card: float = 7.08
    """Keeping the King card from the others."""

    first: float = 1.24
    """Having the first turn of a round. This weight and those below it price a power card."""
    first_in_scoring_round: float = 2.97
    """More for that, just before a general scoring."""
    first_early: float = 3.83
    """More for that, with the whole game to come."""
    unbeatable: float = -1.55
    """More again, if nobody is known to hold a higher card."""
    last: float = 0.02
    """Having the last turn, and so playing the first power card of the next round."""
    tempo: float = 0.0
    """Each opponent whose turn comes after one's own."""
    tempo_in_scoring_round: float = -0.35
    special_action: float = 1.06
    """A point that the special action of the best card left seems to gain."""
    placed: float = 2.01
    """A caballero that can be placed this turn."""
    placed_early: float = 1.22
    """More for that, with the whole game to come."""
    recalled: float = 1.97
    """One that must first come off the board."""
    intake: float = 0.25
    """One brought from the province, with the whole game to come."""
    reserve: float = 0.7
    """Scales the worth of the court that is left."""
    high_card: float = 2.01
    """Keeping the 13 for a later round."""
    few_caballeros: float = -0.16
    """Keeping a power card, for each caballero fewer than 6 that it brings."""
    top_card: float = 0.17
    """More for keeping the 13, and partly the 12 or 11, with the whole game to come."""
