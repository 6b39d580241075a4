"""Decides which stage comes next, who plays in its round, and where."""

from collections.abc import Iterable, Sequence
from random import Random

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent, TournamentSeating
from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain.competition import Competition, Entrant
from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.domain.standings import points_carried, standings
from tablestream.tournaments.seating.heats import plan_heats
from tablestream.tournaments.seating.history import History, Seating
from tablestream.tournaments.seating.sizes import table_sizes
from tablestream.tournaments.seating.snake import snake
from tablestream.tournaments.seating.swiss import seat_swiss


def pairing_generator(seed: str, round_number: int) -> Random:
    """Return the generator that seats a round."""
    return Random(f"{round_number} {seed}")


def stages_to_come(competition: Competition, field: int) -> list[int]:
    """Return the stage of each round that is left, if `field` sides are there to play."""
    stages = competition.format.stages
    current = competition.rounds[-1].stage if competition.rounds else -1
    done = sum(played.stage == current for played in competition.rounds)
    coming = [current] * (stages[current].rounds - done) if done else []
    for number in range(current + 1, len(stages)):
        stage = stages[number]
        next_cut = stages[number + 1].cut if number + 1 < len(stages) else 0
        if not (stage.kind == formats.STAGE_KIND_FINALS and 0 < field <= next_cut):
            coming += [number] * stage.rounds
    return coming


def eligible(competition: Competition, stage: int) -> dict[int, list[Entrant]]:
    """Return the sides that could play the next round, present or not. At a cut, anybody may be an alternate."""
    sides, survivors = competition.sides(), competition.survivors()
    if survivors is None or opens_with_cut(competition, stage):
        return sides
    return {side: members for side, members in sides.items() if side in survivors}


def seat_round(competition: Competition, stage_number: int, seed: str) -> TournamentEvent.RoundSeated:
    """Return the next round's tables. The same competition and seed always give the same."""
    stage, number = competition.format.stages[stage_number], len(competition.rounds) + 1
    rng = pairing_generator(seed, number)
    sides = eligible(competition, stage_number)
    field = [side for side, members in sides.items() if competition.status_of(members) == pb.ENTRANT_STATUS_PRESENT]
    ratings = {side: members[0].rating for side, members in sides.items() if members[0].rating is not None}
    finals = stage.kind == formats.STAGE_KIND_FINALS
    seated = TournamentEvent.RoundSeated()
    if finals or opens_with_cut(competition, stage_number):
        games, least = competition.games(), competition.min_games(stage_number) if stage.cut else 0
        present = {side for side in field if games[side] >= least}
        field = [line.side for line in standings(competition) if line.side in present]
        if not competition.rounds:
            field.sort(key=lambda side: -ratings.get(side, float("-inf")))
        field = seated.seeds[:] = field[: stage.cut or None]

    sizes = table_sizes(len(field), stage.table_size, stage.min_table_size)
    clubs = {side: name_key(sides[side][0].club) for side in field if sides[side][0].club}
    apart = competition.format.keep_clubs_apart
    if stage.kind == formats.STAGE_KIND_DUPLICATE:
        rounds = [Seating([_rotated(sides[side], number - 1) for side in field])]
    elif finals:
        byes = len(field) - sum(sizes)
        rounds = [Seating(snake(field[byes:], len(sizes)), field[:byes])]
    elif stage.kind == formats.STAGE_KIND_SWISS:
        points = points_carried(competition, stage_number)
        past, avoid = _history(competition), not stage.allow_repeats
        rounds = [seat_swiss(field, points, sizes, rng, past, clubs if apart else {}, avoid, ratings)]
    else:
        left = stage.rounds - sum(played.stage == stage_number for played in competition.rounds)
        rounds = _planned(competition, field) or plan_heats(
            field, sizes, left, rng, _history(competition), clubs, apart
        )
    seated.seating.CopyFrom(_stored(rounds[0]))
    seated.later.extend(map(_stored, rounds[1:]))
    return seated


def opens_with_cut(competition: Competition, stage: int) -> bool:
    """Return whether the next round, if it is of this stage, begins with a cut."""
    opens = not competition.rounds or competition.rounds[-1].stage != stage
    return opens and competition.format.stages[stage].cut > 0


def apart_warnings(competition: Competition, one: int, other: int) -> list[str]:
    """Return a sentence for each way in which two entrants may meet although they are to be kept apart."""
    if other not in competition.apart.get(one, ()):
        return []
    if competition.team_size:
        side = competition.entrants[one].side
        return ["They are in one team, and stay so."] if side and side == competition.entrants[other].side else []
    tables = competition.rounds[-1].open_tables() if competition.rounds else []
    warnings = [
        f"They are both at table {table.number} now, which stays as it is."
        for table in tables
        if one in table.entrants and other in table.entrants
    ]
    stages, field = competition.format.stages, len(competition.survivors() or competition.entrants)
    coming = stages_to_come(competition, field)
    for number, stage in enumerate(stages):
        field = min(field, stage.cut or field)
        if number in coming and field <= stage.table_size:
            warnings.append(f"The stage {stage.name!r} has a single table, so they meet if both play in it.")
    return warnings


def _rotated(members: Iterable[Entrant], turns: int) -> list[int]:
    """Return a team's members in this round's seat order. They take the first seat in turn."""
    team = [member.id for member in members if member.present]
    return team[turns % len(team) :] + team[: turns % len(team)]


def _history(competition: Competition) -> History:
    return History(Seating([list(table.entrants) for table in played.tables]) for played in competition.rounds)


def _planned(competition: Competition, field: Sequence[int]) -> list[Seating]:
    """Return the heats that were planned with the round before, if the field is still the same."""
    later = competition.rounds[-1].later if competition.rounds else ()
    rounds = [Seating([list(table.entrant_ids) for table in each.tables], list(each.byes)) for each in later]
    return rounds if rounds and set(rounds[0].byes).union(*rounds[0].tables) == set(field) else []


def _stored(seating: Seating) -> TournamentSeating:
    tables = [TournamentSeating.Table(entrant_ids=table) for table in seating.tables]
    return TournamentSeating(tables=tables, byes=seating.byes)
