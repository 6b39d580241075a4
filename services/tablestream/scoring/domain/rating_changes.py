"""Decides what a result does to its players' ratings, and applies that to their careers."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from tablestream.api.store.v1.scoring_pb2 import LedgerEntry, Skill, SkillChange, TitleCareer
from tablestream.infra.result_policy import Stake, repeat_weight, stakes
from tablestream.scoring.domain import careers, leads, ratings


def decide(entry: LedgerEntry, parts: Sequence[TitleCareer]) -> list[SkillChange]:
    """Return each seat's change in a rated match, or none if nothing is at stake. `parts` are the seats' careers."""
    at_stake, seats = stakes(entry.result, entry.pardoned_seats), range(len(parts))
    before = [careers.skill_of(part) for part in parts]
    played = [seat for seat in seats if at_stake[seat] is not Stake.NO_SHOW]

    def rated_among(some: Sequence[int]) -> dict[int, Skill]:
        if len(some) < 2:
            return {}
        after = ratings.rate([before[seat] for seat in some], [entry.places[seat] for seat in some])
        return dict(zip(some, after, strict=True))

    after = rated_among(played)
    if len(played) < len(seats):
        after = {seat: skill for seat, skill in rated_among(seats).items() if seat not in played} | after
    compared = played if Stake.FULL in at_stake else []
    changes = [SkillChange(before=before[seat], after=before[seat], compared=seat in compared) for seat in seats]
    for seat, skill in after.items():
        if at_stake[seat] is Stake.FULL:
            changes[seat].after.CopyFrom(ratings.partly(before[seat], skill, _weight(entry, parts, seat, compared)))
        elif at_stake[seat] is not Stake.NONE:
            changes[seat].after.CopyFrom(ratings.loss_only(before[seat], skill))
    return changes if any(change.after != change.before for change in changes) else []


def decide_again(first: LedgerEntry, latest: LedgerEntry, parts: Sequence[TitleCareer]) -> list[SkillChange]:
    """Return the changes for a match's latest revision, by the rules under which its first was rated."""
    # Today, only a seat that is compared with the others can lose doubt. Tablestream 0.1 marked none as compared.
    recorded = first.skill_changes
    if any(each.compared for each in recorded) or all(each.after.sigma == each.before.sigma for each in recorded):
        return decide(latest, parts)
    before = [careers.skill_of(part) for part in parts]
    after = ratings.rate_as_first_release(before, latest.places)
    return [SkillChange(before=old, after=new) for old, new in zip(before, after, strict=True)]


def apply(entry: LedgerEntry, changes: Sequence[SkillChange], parts: Sequence[TitleCareer]) -> None:
    """Bring the seats' ratings and leads up to date."""
    seats, time = entry.match.seats, entry.result.end_time.seconds
    for seat, change, part in zip(seats, changes, parts, strict=False):
        if change.after != change.before:
            careers.take_skill(part, change.after)
            part.bot_account = seat.bot_account
    compared = [seat for seat, change in enumerate(changes) if change.compared]
    for one, other in combinations(compared, 2):
        pair = (seats[one].player_id, parts[one]), (seats[other].player_id, parts[other])
        leads.meet(*pair, _outcome(entry, one, other), time)
    for number in compared:
        leads.trim(parts[number], time)


def _weight(entry: LedgerEntry, parts: Sequence[TitleCareer], seat: int, compared: Sequence[int]) -> float:
    seats, time = entry.match.seats, entry.result.end_time.seconds

    def against(other: int) -> float:
        ahead = leads.lead_over(parts[seat], seats[other].player_id, time)
        behind = leads.lead_over(parts[other], seats[seat].player_id, time)
        return repeat_weight(ahead - behind, _outcome(entry, seat, other))

    return fmean(against(other) for other in compared if other != seat)


def _outcome(entry: LedgerEntry, seat: int, other: int) -> int:
    return (entry.places[seat] < entry.places[other]) - (entry.places[seat] > entry.places[other])
