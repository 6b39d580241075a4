"""Keeps count of how far one player is ahead of another, so that beating the same opponents counts for less and less.

Only the one who is ahead has a record of it.
"""

from tablestream.api.store.v1.scoring_pb2 import Lead, TitleCareer
from tablestream.infra.result_policy import faded

MAX_LEADS = 20

REPORTED_FROM = 4.5
"""Operators are shown leads of this size: five wins more than losses, if they are recent."""


def lead_over(career: TitleCareer, opponent_id: str, time: int) -> float:
    """Return how far a player is ahead of an opponent at a time, or 0 if they aren't."""
    return next((faded(each.size, time - each.time) for each in career.leads if each.opponent_id == opponent_id), 0)


def meet(first: tuple[str, TitleCareer], second: tuple[str, TitleCareer], outcome: int, time: int) -> None:
    """Count a match between two players. `outcome` is 1 if the first placed above the second, -1 if below, or 0."""
    (first_id, first_career), (second_id, second_career) = first, second
    size = lead_over(first_career, second_id, time) - lead_over(second_career, first_id, time) + outcome
    _set(first_career, second_id, size, outcome, time)
    _set(second_career, first_id, -size, -outcome, time)


def trim(career: TitleCareer, time: int) -> None:
    """Take the same off each of a career's leads, until no more than `MAX_LEADS` are left.

    This is the Misra-Gries summary. Dropping only the smallest would let old leads keep every new one out for ever.
    """
    if len(career.leads) > MAX_LEADS:
        sizes = [faded(each.size, time - each.time) for each in career.leads]
        cut = sorted(sizes, reverse=True)[MAX_LEADS]
        for index in reversed(range(len(sizes))):
            if sizes[index] > cut:
                career.leads[index].size *= 1 - cut / sizes[index]
            else:
                del career.leads[index]


def _set(career: TitleCareer, opponent_id: str, size: float, outcome: int, time: int) -> None:
    lead: Lead | None = next((each for each in career.leads if each.opponent_id == opponent_id), None)
    if size > 0:
        lead = lead or career.leads.add(opponent_id=opponent_id)
        lead.size, lead.time = size, time
        lead.wins += outcome > 0
        lead.losses += outcome < 0
    elif lead is not None:
        career.leads.remove(lead)
