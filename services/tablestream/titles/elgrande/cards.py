"""The 45 action cards: which stack holds how many of each, and what each says."""

from enum import IntEnum
from typing import NamedTuple


class Card(IntEnum):
    """An action card. The catalogue gives each one's stack and says what it does."""

    MOVE_ANY_THREE = 1
    MOVE_ANY_FOUR = 2
    MOVE_OWN_FOUR = 3
    MOVE_OPPONENTS_THREE = 4
    MOVE_TWO_AND_TWO = 5
    MOVE_FIVE_FROM_REGION = 6
    MOVE_OWN_FROM_REGION = 7
    PLACE_TWO = 8
    MOVE_OWN_OR_PLACE_TWO = 9
    VETO = 10
    COURTS_LOSE_ALL = 11
    COURTS_LOSE_THREE = 12
    OPPONENTS_LOSE_THREE = 13
    EACH_LOSES_ONE = 14
    DIAL_AND_LOSE_TWO = 15
    DIAL_AND_LOSE_ALL = 16
    SCORE_REGION_STACK_TWO = 17
    SCORE_FOURS = 18
    SCORE_FIVES = 19
    SCORE_SIXES_AND_SEVENS = 20
    SCORE_CASTILLO = 21
    SCORE_FIRST_PLACES = 22
    SCORE_MOST = 23
    SCORE_FEWEST = 24
    SCORE_REGION_STACK_THREE = 25
    MOVE_SCOREBOARD = 26
    MOVE_GRANDE = 27
    TAKE_BACK_POWER_CARD = 28
    TAKE_TWO = 29
    MOVE_KING_TO_NEIGHBOUR = 30
    EVICT = 31
    DIAL_AND_SCORE = 32
    KING = 33


class Face(NamedTuple):
    """A card's facts. The stack's number is also how many caballeros it lets its taker place."""

    stack: int
    copies: int
    name: str
    description: str


_SCORE_REGION = "Score one region that you choose. It may be the King's, but not the Castillo."

# fmt: off
FACES = {
    Card.MOVE_ANY_THREE: Face(1, 1, "Move any 3", "Move up to 3 caballeros, whoever owns them."),
    Card.MOVE_ANY_FOUR: Face(1, 1, "Move any 4", "Move up to 4 caballeros, whoever owns them."),
    Card.MOVE_OWN_FOUR: Face(1, 1, "Move 4 of your own", "Move up to 4 caballeros that are yours."),
    Card.MOVE_OPPONENTS_THREE: Face(1, 1, "Move 3 of theirs", "Move up to 3 caballeros that aren't yours."),
    Card.MOVE_TWO_AND_TWO: Face(1, 2, "Move 2 and 2",
        "Move up to 2 caballeros that are yours and up to 2 that aren't."),
    Card.MOVE_FIVE_FROM_REGION: Face(1, 2, "Move 5 from a region",
        "Move up to 5 caballeros, whoever owns them, all from the same region."),
    Card.MOVE_OWN_FROM_REGION: Face(1, 1, "Leave a region",
        "Move as many of your caballeros as you like, all from the same region."),
    Card.PLACE_TWO: Face(1, 1, "Place 2 anywhere",
        "Place up to 2 extra caballeros from your court. They needn't go next to the King."),
    Card.MOVE_OWN_OR_PLACE_TWO: Face(1, 1, "Leave a region or place 2",
        "Do one of two things: move as many of your caballeros as you like, all from the same region; or place up "
        "to 2 extra from your court, which needn't go next to the King."),
    Card.VETO: Face(2, 2, "Veto",
        "Keep this card until the next round ends. Spend it to stop an opponent's special action, at its start or "
        "part-way."),
    Card.COURTS_LOSE_ALL: Face(2, 1, "Empty the courts",
        "Your opponents lose every caballero in their courts to the province."),
    Card.COURTS_LOSE_THREE: Face(2, 1, "Thin the courts",
        "Your opponents each lose 3 caballeros from court to the province."),
    Card.OPPONENTS_LOSE_THREE: Face(2, 1, "Opponents give up 3",
        "One after another, your opponents each pick 3 of their caballeros, in court or in regions, and lose them to "
        "the province."),
    Card.EACH_LOSES_ONE: Face(2, 1, "Everyone loses 1",
        "Send one caballero of every player, you too, from a region that you pick to the province."),
    Card.DIAL_AND_LOSE_TWO: Face(2, 1, "Dial and lose 2",
        "Your opponents each pick a region in secret, one with 2 or more of their caballeros if they can, and lose 2 "
        "there to the province."),
    Card.DIAL_AND_LOSE_ALL: Face(2, 1, "Dial and lose all",
        "Your opponents each pick, in secret, a region with caballeros of theirs, and lose them all to the province."),
    Card.SCORE_REGION_STACK_TWO: Face(2, 3, "Score a region", _SCORE_REGION),
    Card.SCORE_FOURS: Face(3, 2, "Score the 4s", "Score each region where first place now pays 4."),
    Card.SCORE_FIVES: Face(3, 2, "Score the 5s", "Score each region where first place now pays 5."),
    Card.SCORE_SIXES_AND_SEVENS: Face(3, 1, "Score the 6s and 7s",
        "Score each region where first place now pays 6 or 7."),
    Card.SCORE_CASTILLO: Face(3, 2, "Score the Castillo", "Open and score the Castillo. Nobody leaves it."),
    Card.SCORE_FIRST_PLACES: Face(3, 1, "Score first places", "Score every region, paying only a sole leader."),
    Card.SCORE_MOST: Face(3, 1, "Score the fullest",
        "Score the region that holds the most caballeros, or all that tie for it."),
    Card.SCORE_FEWEST: Face(3, 1, "Score the emptiest",
        "Score the region that holds the fewest caballeros but at least one, or all that tie for it."),
    Card.SCORE_REGION_STACK_THREE: Face(3, 1, "Score a region", _SCORE_REGION),
    Card.MOVE_SCOREBOARD: Face(4, 3, "Move a scoreboard",
        "Lay the 8/4/0 or the 4/0/0 scoreboard on a region without one. It replaces the region's values."),
    Card.MOVE_GRANDE: Face(4, 2, "Move your Grande", "Move your Grande, and so your home, to another region."),
    Card.TAKE_BACK_POWER_CARD: Face(4, 2, "Take back a power card",
        "Return a power card that you have played to your hand, in secret."),
    Card.TAKE_TWO: Face(4, 1, "Take 2 to court", "Bring up to 2 more caballeros to your court."),
    Card.MOVE_KING_TO_NEIGHBOUR: Face(4, 1, "King's step", "Move the King across one border."),
    Card.EVICT: Face(4, 1, "Evict",
        "Name a region. Your opponents there each pick, in secret, the region where all their caballeros in it go."),
    Card.DIAL_AND_SCORE: Face(4, 1, "Dial and score",
        "Everyone picks a region in secret. Score each region that only one player picked."),
    Card.KING: Face(5, 1, "King", "Move the King wherever you like. This card comes back every round."),
}
# fmt: on

STACKS = {
    stack: tuple(card for card, face in FACES.items() if face.stack == stack for _ in range(face.copies))
    for stack in (1, 2, 3, 4)
}
"""The stacks that are shuffled, each in the order of the cards' numbers."""
