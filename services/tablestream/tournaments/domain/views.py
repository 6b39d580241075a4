"""Shows a tournament's state as the API's messages. No deal or seed passes through here."""

from collections.abc import Mapping, Sequence

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain import progress
from tablestream.tournaments.domain.competition import Entrant, Round, Table
from tablestream.tournaments.domain.entry import written_code
from tablestream.tournaments.domain.points import Award
from tablestream.tournaments.domain.standings import Line
from tablestream.tournaments.domain.state import State


def summary(state: State) -> pb.Tournament:
    """Return the tournament, with how it stands."""
    shown, stages, played = pb.Tournament(), state.setup.format.stages, state.latest
    shown.CopyFrom(state.setup)
    shown.status, shown.paused, shown.version = state.status, state.paused_at is not None, state.version
    shown.round = shown.round_count = state.round_number
    shown.entrant_count = state.headcount.remaining
    shown.present_count = state.headcount.entrants[pb.ENTRANT_STATUS_PRESENT]
    shown.pending_count = state.headcount.entrants[pb.ENTRANT_STATUS_PENDING]
    shown.open_call_count, shown.stages_begun = len(state.open_calls), state.stages_begun
    shown.pause_reason = state.pause_reason
    shown.ClearField("organisers")
    shown.organisers.extend(pb.Organiser(id=account_id, name=name) for account_id, name in state.organisers.items())
    if state.announcement is not None:
        shown.announcement.CopyFrom(state.announcement)
    if state.call is not None:
        shown.stage = stages[state.call.stage].name
    elif played is not None:
        shown.stage = stages[played.stage].name
        shown.table_count, shown.open_table_count = len(played.tables), played.open_count
    if not state.over:
        ahead = progress.outlook(state)
        shown.round_count = len(state.competition.rounds) + len(ahead.stages)
        if state.status in (pb.TOURNAMENT_STATUS_SIGN_UP, pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS):
            shown.obstacle = ahead.obstacle
        if (start := progress.next_round_time(state)) is not None:
            shown.next_round_time.FromMilliseconds(start)
    return shown


def open_matches(state: State, entrant_id: int) -> list[str]:
    """Return the matches that an entrant is to play now."""
    seats = [] if state.over else progress.seats_of(state, entrant_id)
    return [where.match_id for where in seats if where.open and state.holds_seat(entrant_id, where.match_id)]


def entrant_now(state: State, held: Entrant, *, for_organiser: bool = False) -> pb.Entrant:
    """Return an entrant with their matches and penalties, and for an organiser with what nobody else may read."""
    shown = entrant(held, open_matches(state, held.id), with_code=for_organiser)
    shown.penalty_points = state.competition.penalty_of(held.id)
    if for_organiser:
        shown.kept_apart_ids.extend(sorted(state.competition.apart.get(held.id, ())))
    return shown


def entrant(held: Entrant, match_ids: Sequence[str] = (), *, with_code: bool = False) -> pb.Entrant:
    """Return an entrant. A player who signed up has no name here: the caller looks it up in matchmaking."""
    return pb.Entrant(
        id=held.id,
        name=held.name,
        rating=held.rating,
        club=held.club,
        team=held.team,
        player_id=held.holder.player_id if held.holder else "",
        bot_level=held.holder.bot_level if held.holder else "",
        status=held.status,
        claim_code=written_code(held.claim_code) if with_code and held.claimable else "",
        match_id=match_ids[0] if match_ids else "",
        match_ids=match_ids,
    )


def table(state: State, played: Round, held: Table, given: Mapping[int, Award]) -> pb.TournamentTable:
    """Return a table. `given` has the round's awards, and a score shows only together with its award."""
    shown = pb.TournamentTable(
        number=held.number, match_id=state.match_id(played.number, held.number, held.replays), replays=held.replays
    )
    shown.finished = not held.open
    if held.result is not None:
        shown.aborted, shown.revision = held.result.aborted, held.result.revision
    elif held.open and not state.over:
        shown.deadline.FromMilliseconds(held.deadline)
    for number, entrant_id in enumerate(held.entrants):
        side = state.entrants[entrant_id].side
        shown.seats.append(seat(state.entrants[entrant_id], given))
        shown.seats[number].forfeited = held.forfeited(number)
        if held.result is not None and side in given and not held.result.aborted:
            shown.seats[number].score = held.result.scores[number]
            for counts in held.decisions(number):
                shown.seats[number].missed_share = counts.missed_share
    return shown


def seat(held: Entrant, given: Mapping[int, Award]) -> pb.TournamentSeat:
    """Return what an entrant had from a round."""
    award = given.get(held.side, Award())
    return pb.TournamentSeat(entrant_id=held.id, name=held.name, place=award.place, points=award.points)


def standing(tournament: pb.Tournament, line: Line) -> pb.TournamentStanding:
    """Return a line of the standings."""
    return pb.TournamentStanding(
        rank=line.rank,
        name=line.members[0].team or line.members[0].name,
        entrant_ids=[member.id for member in line.members],
        club=line.members[0].club,
        status=line.status,
        stage=tournament.format.stages[line.stage].name,
        played=line.played,
        byes=line.byes,
        points=line.points,
        wins=line.wins,
        share=line.share,
        opponents_points=line.opponents_points,
        lot=line.lot,
        seed=line.seed,
        table_place=line.table_place,
        missed_share=line.missed_share,
        penalty_points=line.penalty,
        played_in_all=line.played_in_all,
    )
