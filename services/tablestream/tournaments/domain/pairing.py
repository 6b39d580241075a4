"""Decides which stage comes next, who plays in its round, and where."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from tablestream.api.store.v1.tournaments_pb2 import TournamentEvent, TournamentSeating
from tablestream.api.v1 import tournament_format_pb2 as formats
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain.competition import Competition, Entrant
from tablestream.tournaments.domain.formats import MAX_ROUNDS, MAX_TABLES, round_count
from tablestream.tournaments.domain.names import name_key
from tablestream.tournaments.domain.standings import points_carried, standings
from tablestream.tournaments.seating.apart import Apart, clashes
from tablestream.tournaments.seating.heats import plan_heats
from tablestream.tournaments.seating.history import History, Seating
from tablestream.tournaments.seating.round_robin import at_once, fewest_games, plan_circle, plan_round_robin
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
    coming = [current] * (round_count([stages[current]]) - done) if done else []
    for number in range(current + 1, len(stages)):
        stage = stages[number]
        next_cut = stages[number + 1].cut if number + 1 < len(stages) else 0
        if not (stage.kind == formats.STAGE_KIND_FINALS and 0 < field <= next_cut):
            coming += [number] * round_count([stage])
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
    clubs_first, playing = competition.format.keep_clubs_apart, set(field)
    apart = {side: foes for side, named in competition.apart.items() if side in playing and (foes := named & playing)}
    if stage.kind == formats.STAGE_KIND_DUPLICATE:
        rounds = [Seating([_rotated(sides[side], number - 1) for side in field])]
    elif finals:
        byes = len(field) - sum(sizes)
        rounds = [Seating(snake(field[byes:], len(sizes), apart), field[:byes])]
    elif stage.kind == formats.STAGE_KIND_SWISS:
        points = points_carried(competition, stage_number)
        past, avoid = _history(competition), not stage.allow_repeats
        rounds = [seat_swiss(field, points, sizes, rng, past, clubs if clubs_first else {}, avoid, ratings, apart)]
    elif stage.round_robin:
        most = min(MAX_ROUNDS, MAX_TABLES // len(sizes))
        rounds = [plan_round_robin(field, sizes, stage.rounds, most, rng, _history(competition), apart)]
    elif stage.simultaneous:
        past = _history(competition)
        rounds = [_simultaneous(field, sizes, stage.rounds, rng, past, clubs, clubs_first, apart)]
    else:
        left = stage.rounds - sum(played.stage == stage_number for played in competition.rounds)
        rounds = _planned(competition, field) or plan_heats(
            field, sizes, left, rng, _history(competition), clubs, clubs_first, apart
        )
    seated.seating.CopyFrom(_stored(rounds[0]))
    seated.later.extend(map(_stored, rounds[1:]))
    return seated


def too_large(stage: formats.TournamentStage, field: int) -> str:
    """Return a sentence if a stage would start too many matches at once, with so many entrants present."""
    if not stage.simultaneous:
        return ""
    field = min(field, stage.cut or field)
    sizes = table_sizes(field, stage.table_size, stage.min_table_size)
    games = fewest_games(field, sizes, stage.rounds) if stage.round_robin else stage.rounds
    if games > MAX_ROUNDS:
        need = f"{games} tables for each of {field} entrants, and the most is {MAX_ROUNDS}"
    elif games * len(sizes) > MAX_TABLES:
        need = f"{games * len(sizes)} tables at once for {field} entrants, and the most is {MAX_TABLES}"
    else:
        return ""
    return f"The stage {stage.name!r} would need {need}. Give it a cut, larger tables or fewer games."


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
        elif number in coming and stage.round_robin and stage.table_size == 2:
            warnings.append(f"In the stage {stage.name!r} each of them gets a bye in place of their match.")
    return warnings


def _simultaneous(
    field: Sequence[int],
    sizes: Sequence[int],
    games: int,
    rng: Random,
    past: History,
    clubs: Mapping[int, str],
    clubs_first: bool,
    apart: Apart,
) -> Seating:
    """Return heats as one round. At tables of two, they begin with as many whole round robins as fit."""
    rounds: list[Seating] = []
    cycles = games // (len(field) - 1 + len(field) % 2)
    if sizes[0] == 2 and cycles and not (apart or (clubs and clubs_first)):
        rounds = plan_circle(field, cycles, rng, past)
        for seating in rounds:
            past.add(seating)
    if left := games - len(rounds):
        rounds += plan_heats(field, sizes, left, rng, past, clubs, clubs_first, apart)
    return at_once(rounds)


def _rotated(members: Iterable[Entrant], turns: int) -> list[int]:
    """Return a team's members in this round's seat order. They take the first seat in turn."""
    team = [member.id for member in members if member.present]
    return team[turns % len(team) :] + team[: turns % len(team)]


def _history(competition: Competition) -> History:
    return History(Seating([list(table.entrants) for table in played.tables]) for played in competition.rounds)


def _planned(competition: Competition, field: Sequence[int]) -> list[Seating]:
    """Return the heats that were planned with the round before, if the field is the same and no pair forbids them."""
    later = competition.rounds[-1].later if competition.rounds else ()
    rounds = [Seating([list(table.entrant_ids) for table in each.tables], list(each.byes)) for each in later]
    if competition.apart and any(clashes(table, competition.apart) for each in rounds for table in each.tables):
        return []
    return rounds if rounds and set(rounds[0].byes).union(*rounds[0].tables) == set(field) else []


def _stored(seating: Seating) -> TournamentSeating:
    tables = [TournamentSeating.Table(entrant_ids=table) for table in seating.tables]
    return TournamentSeating(tables=tables, byes=seating.byes)
