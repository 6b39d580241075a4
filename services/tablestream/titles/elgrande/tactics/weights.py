"""The heuristic's adjustable numbers, fitted by self-play. Most are in points."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Weights:
    """What things are worth besides points already won."""

    spite: float = 0.85
    """What a point for every opponent costs, against one's own point."""
    rivalry: float = 0.3
    """The share of that which falls on the leading opponent alone, once there has been a general scoring."""

    next_but_one: float = 0.8
    """How much the board counts for the general scoring after the next."""
    next_but_two: float = 0.5
    special_scorings: float = 0.12
    """How much more it counts for each round before the next general scoring."""
    loose_king: float = 0.25
    """How much of the King's bonus counts while he may still be moved."""
    castillo: float = 0.7
    """The first caballero in the Castillo, for the region that it will go to."""
    castillo_later: float = 0.5
    """More for that, by the later scorings."""
    castillo_decay: float = 0.9

    court: float = 0.9
    """The first caballero in court."""
    court_later: float = 0.3
    court_decay: float = 0.85
    evicted: float = 0.7
    """An evicted caballero, to its owner, as a share of one in the Castillo."""
    recall: float = 0.7
    """How far the gain from placing a recalled caballero is believed."""

    veto: float = 1.5
    veto_patience: float = 0.8
    """The harm that a Veto lets pass, for each root of the turns for which it still holds."""
    take_back: float = 1.2
    intrigue: float = 1.0
    """How far a stack 1 action's gain is believed."""
    king_card: float = 0.5
    """Keeping the King card from the others."""
    cramping: float = 0.1
    """Each region fewer that an opponent may place in this round."""

    first: float = 1.0
    """Having the first turn of a round."""
    first_in_scoring_round: float = 2.0
    tempo: float = 0.5
    """Each opponent whose turn comes after one's own."""
    tempo_in_scoring_round: float = 0.3
    placed: float = 1.5
    """A caballero that can be placed this turn."""
    recalled: float = 0.5
    """One that must first come off the board."""
    high_card: float = 2.5
    """Keeping the 13 for a later round."""
    low_card: float = 0.1
    """Keeping a power card, for each caballero that it brings."""
