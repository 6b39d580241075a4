"""The `beginner` and `casual` levels: greedy's ratings, bent by the leanings that new players have."""

from math import log
from random import Random
from typing import NamedTuple

from tablestream.rules import Action
from tablestream.rules.tactics import Ratings, Skill
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.cards import CARDS
from tablestream.titles.lotr.tactics.aid import AID
from tablestream.titles.lotr.tactics.outlook import Outlook

_PAYMENTS = (ac.PledgeCard, ac.PledgeToken, ac.PledgeShields, ac.Volunteer)
_NEARLY_NOTHING = 1e-6
_WORST_SLIP = 0.6


class Leanings(NamedTuple):
    """How far each habit shifts an option's rating, in log-odds."""

    haste: float
    """Towards each space on the main line, at the cost of life tokens and side lines."""
    restlessness: float
    """Against drawing or healing, where a card could be played."""
    thrift: float
    """Against the Ring, Gandalf and yellow cards, which are saved for a worse day."""
    reluctance: float
    """Against paying and volunteering."""
    vagueness: float
    """Either way, at most: options that are this close look alike."""


LEANINGS = {
    Skill.BEGINNER: Leanings(haste=0.2, restlessness=0.3, thrift=0.7, reluctance=0.4, vagueness=0.2),
    Skill.CASUAL: Leanings(haste=0.1, restlessness=0.15, thrift=0.35, reluctance=0.2, vagueness=0.1),
}


def choose(outlook: Outlook, ratings: Ratings, rng: Random, skill: Skill) -> Action:
    """Return the option that looks best to a player of this skill."""
    leanings = LEANINGS[skill]

    def appeal(option: Action) -> float:
        worth = min(max(ratings[option], _NEARLY_NOTHING), 1 - _NEARLY_NOTHING)
        return log(worth / (1 - worth)) + _bias(outlook, option, leanings) + leanings.vagueness * rng.uniform(-1, 1)

    # A slip is never so gross as to throw away most of the team's chance, or a person's hobbit that could be saved.
    least = _WORST_SLIP * max(ratings.values())
    return max([option for option in ratings if ratings[option] >= least] or ratings, key=appeal)


def _bias(outlook: Outlook, option: Action, leanings: Leanings) -> float:
    main_line = BOARDS[outlook.scenario].main_line
    match option:
        case ac.PlayCard(card, line, stop_after) if line is main_line:
            return leanings.haste * (stop_after or CARDS[card].symbol_count)
        case ac.ChooseLine(line) if line is main_line:
            return leanings.haste
        case ac.DrawCards() | ac.Heal():
            return -leanings.restlessness
    return -leanings.thrift * isinstance(option, AID) - leanings.reluctance * isinstance(option, _PAYMENTS)
