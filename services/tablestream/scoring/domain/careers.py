"""Adds a result to a player's totals, takes it out again, and shows the totals."""

from collections.abc import MutableMapping

from tablestream.api.store.v1.scoring_pb2 import Career, LedgerEntry, Skill, TitleCareer
from tablestream.api.v1.scoring_pb2 import TitleStatistics
from tablestream.scoring.domain import ratings
from tablestream.scoring.domain.places import counts, leavers_in, scores_in


def in_title(career: Career, title: str) -> TitleCareer:
    """Return a title's part of a career, which is added if it is new."""
    if all(part.title != title for part in career.titles):
        career.titles.add(title=title)
        career.titles.sort(key=lambda part: part.title)
    return next(part for part in career.titles if part.title == title)


def skill_in(career: Career, title: str) -> Skill:
    """Return a player's skill, or a newcomer's."""
    found = (part.skill for part in career.titles if part.title == title and part.HasField("skill"))
    return next(found, None) or ratings.starting_skill()


def skill_of(career: TitleCareer) -> Skill:
    """Return the same, from the title's part."""
    return career.skill if career.HasField("skill") else ratings.starting_skill()


def rated_part(career: TitleCareer) -> TitleCareer:
    """Return a copy of all in a career that follows from its rated matches in their order."""
    skill = career.skill if career.HasField("skill") else None
    return TitleCareer(skill=skill, peak_rating=career.peak_rating, bot_account=career.bot_account, leads=career.leads)


def replace_rated_part(career: TitleCareer, new: TitleCareer) -> None:
    """Put another in the place of that part."""
    for field, _ in rated_part(career).ListFields():
        career.ClearField(field.name)  # type: ignore[arg-type]
    career.MergeFrom(new)


def best_seats(entry: LedgerEntry) -> dict[str, int]:
    """Return the seat that counts for each player: of several, the best placed."""
    worst_first = sorted(range(len(entry.places)), key=lambda seat: (entry.places[seat], seat), reverse=True)
    return {player_id: seat for seat in worst_first if (player_id := entry.match.seats[seat].player_id)}


def tally(career: TitleCareer, entry: LedgerEntry, seat: int, times: int) -> None:
    """Add a seat's result to a player's totals, or with -1 take it out again."""
    if not counts(entry):
        return
    left = seat in leavers_in(entry)
    career.leave_count += times * left
    # A leaver gets no credit for the team's win.
    career.win_count += times * (seat in entry.winners and not (left and entry.cooperative))
    # Nor for the score, except in a result that Tablestream 0.1 stored, which has no `leaver`.
    _count(career.scores, 0 if left and entry.result.endings[seat].leaver else scores_in(entry)[seat], times)
    if not entry.cooperative:
        _count(career.places, entry.places[seat], times)


def take_skill(career: TitleCareer, skill: Skill) -> None:
    """Update a player's rating after a match."""
    value = ratings.hundredths(skill) / 100
    career.peak_rating = max(career.peak_rating, value) if career.HasField("skill") else value
    career.skill.CopyFrom(skill)


def statistics(career: TitleCareer) -> TitleStatistics:
    """Return the totals, without the rank."""
    match_count = sum(career.scores.values())
    return TitleStatistics(
        title=career.title,
        match_count=match_count,
        win_count=career.win_count,
        leave_count=career.leave_count,
        place_counts=[career.places.get(place + 1, 0) for place in range(max(career.places, default=0))],
        mean_score=sum(score * times for score, times in career.scores.items()) / (match_count or 1),
        best_score=max(career.scores, default=0),
        rating=ratings.shown(career.skill) if career.HasField("skill") else None,
        peak_rating=career.peak_rating,
    )


def _count(counter: MutableMapping[int, int], key: int, times: int) -> None:
    counter[key] += times
    if not counter[key]:
        del counter[key]
