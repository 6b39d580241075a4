"""Decides on what an organiser asks for, and puts it on record."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.players_pb2 import Account
from tablestream.api.v1.scoring_pb2 import CorrectResultRequest
from tablestream.api.v1.tournament_pb2 import OrganiserAct as Act
from tablestream.infra.errors import invalid
from tablestream.infra.fields import DAY_MS, check_duration, check_text
from tablestream.infra.result_policy import places_by
from tablestream.tournaments.domain import editing, entry, organisers, progress
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.competition import DIGITS, Table
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.formats import MAX_POINTS, format_warnings, time_limit_ms
from tablestream.tournaments.domain.pairing import apart_warnings
from tablestream.tournaments.domain.state import State

MAX_ACTS = 50_000
MAX_REPLAYS = 20
MAX_CORRECTIONS = 50
MAX_SCORE = 1_000_000
MAX_KEPT_APART = 20


def direct(
    change: Change,
    act: Act,
    organiser_id: str,
    *,
    name: str = "",
    operator: bool = False,
    account: Account | None = None,
    most: int = 10_000,
) -> None:
    """Carry out an act. One that changes nothing, such as a second start of a round, leaves no record.

    `name` is the organiser's. `account` is the one that `add_organiser` names, if it exists, and `most` is the server's
    limit on entrants.
    """
    deciders: dict[str, Callable[[Change, Act], bool | None]] = {
        **_ACTS,
        "edit": lambda change, act: editing.edit(change, act.edit, most),
        "add_organiser": partial(organisers.add, account=account, operator=operator),
        "remove_organiser": partial(organisers.remove, operator=operator),
    }
    kind = act.WhichOneof("kind")
    if kind is None or kind not in deciders:
        raise invalid("act", "must say what to do")
    if len(change.state.acts) >= MAX_ACTS and kind not in ("cancel", "remove_organiser"):
        raise TournamentReason.TOO_MANY_CHANGES(f"A tournament's record holds {MAX_ACTS} acts.", limit=MAX_ACTS)
    noted = Act(reason=act.reason and check_text("act.reason", act.reason, 300), **{kind: getattr(act, kind)})
    noted.organiser_id, earlier = organiser_id, len(change.entry.events)
    if deciders[kind](change, noted) or len(change.entry.events) > earlier:
        put_on_record(change, noted, organiser_id, name)


def put_on_record(change: Change, act: Act, organiser_id: str, name: str = "") -> None:
    """Record who did what, and when."""
    recorded = change.add(organiser_acted=act).organiser_acted
    recorded.DiscardUnknownFields()
    recorded.organiser_id, recorded.organiser_name = organiser_id, name
    recorded.time.FromMilliseconds(change.now)


def entrant_named(act: Act) -> int:
    """Return the id of the entrant whom an act concerns, or 0."""
    kind = act.WhichOneof("kind")
    return 0 if kind is None else getattr(getattr(act, kind), "entrant_id", 0)


def warnings(state: State, act: Act) -> list[str]:
    """Return what an organiser may not have meant by an act that has been carried out, in sentences."""
    found = []
    if len(act.keep_apart.entrant_ids) == 2 and not act.keep_apart.lifted:
        one, other = act.keep_apart.entrant_ids
        found += apart_warnings(state.competition, one, other)
    if act.HasField("reissue_code") and any(s.open for s in progress.seats_of(state, act.reissue_code.entrant_id)):
        found.append(
            "The match that is running stays with the account that began it. "
            "Replay the table once the code has been used, or the new device plays from the next round."
        )
    edited = {path.partition(".")[0] for path in act.edit.fields}
    if "format" in edited:
        found += format_warnings(state.setup.format)
        if state.status == pb.TOURNAMENT_STATUS_PLAYING:
            found.append(
                "The tables that are playing keep their clocks and time limits. Extend them to give more time."
            )
    waiting = state.headcount.entrants[pb.ENTRANT_STATUS_PENDING]
    if "entry_requirements" in edited and waiting and not state.setup.entry_requirements.approval_required:
        found.append(f"Those who signed up earlier still wait for approval: {waiting}.")
    return found


def _start_round(change: Change, act: Act) -> None:
    state, number = change.state, act.start_round.round
    if number < 1:
        raise invalid("act.start_round.round", "must be 1 or more")
    if number <= state.round_number:
        return
    change.refuse_if_over()
    if state.status in (pb.TOURNAMENT_STATUS_SEATING, pb.TOURNAMENT_STATUS_PLAYING):
        raise TournamentReason.ROUND_NOT_READY(f"Round {state.round_number} is still being played.")
    if number > state.round_number + 1:
        raise TournamentReason.ROUND_NOT_READY(f"The next round is {state.round_number + 1}, not {number}.")
    if state.paused_at is not None:
        raise TournamentReason.ROUND_NOT_READY("The tournament is paused. Resume it first.")
    ahead = progress.outlook(state)
    if ahead.obstacle or not ahead.stages:
        raise TournamentReason.ROUND_NOT_READY(ahead.obstacle or "Every round has been played.")
    progress.call_round(change, ahead.stages[0])


def _pause_or_resume(change: Change, act: Act) -> bool:
    change.refuse_if_over()
    pausing = act.HasField("pause")
    if pausing != (change.state.paused_at is not None):
        change.add(pause_changed={"paused": pausing})
        for match_id in _open_matches(change):
            change.control(match_id, None, **{"pause" if pausing else "resume": {}})
    return pausing and act.reason not in ("", change.state.pause_reason)  # A pause that goes on can get a new reason.


def _extend(change: Change, act: Act) -> None:
    state, extend = change.state, act.extend
    duration = check_duration("act.extend.duration", extend.duration, 1000, 30 * DAY_MS)
    change.refuse_if_over()
    latest, number = len(state.competition.rounds), extend.table
    if extend.entrant_id:
        seats = progress.seats_of(state, state.entrant(extend.entrant_id).id)
        if not (wanted := [state.table(latest, seat.table) for seat in seats if number in (0, seat.table)]):
            raise TournamentReason.ENTRANT_NOT_IN("The entrant isn't at that table, or at any, in this round.")
    else:
        wanted = [state.table(latest, number)] if number else state.round(latest).tables
    tables = [table for table in wanted if table.open and not table.time_called]
    if not tables:
        raise TournamentReason.ROUND_OVER("Only a table that is still playing, within its time limit, can be extended.")
    change.add(deadline_moved={"tables": [table.number for table in tables], "duration": duration})
    for table in tables:
        seat = table.entrants.index(extend.entrant_id) if extend.entrant_id else None
        change.control(state.match_id(latest, table.number, table.replays), seat, extend={"duration": extend.duration})


def _replay(change: Change, act: Act) -> None:
    state, replay = change.state, act.replay
    played = state.round(replay.round)
    if state.over == pb.TOURNAMENT_STATUS_CANCELLED:
        raise TournamentReason.TOURNAMENT_OVER()
    if replay.round != state.round_number:
        raise TournamentReason.ROUND_OVER(f"Round {replay.round + 1} has started. Correct the result instead.")
    if replay.all_tables and replay.table:
        raise invalid("act.replay", "must name either one `table` or `all_tables`")
    tables = played.tables if replay.all_tables else [state.table(replay.round, replay.table)]
    if any(table.replays >= MAX_REPLAYS for table in tables):
        raise TournamentReason.TOO_MANY_CHANGES(f"A table can be replayed {MAX_REPLAYS} times.", limit=MAX_REPLAYS)
    deadline = (state.paused_at or change.now) + time_limit_ms(state.setup.format, played.stage)
    deal = progress.new_deal(change)
    for table in tables:
        old = state.match_id(played.number, table.number, table.replays)
        if table.result is None:
            change.control(old, end={"abort": True})
        elif not table.result.aborted:
            progress.annul(change, old)
        change.add(table_replayed={"table": table.number, "deadline": deadline})
        _check_back_in(change, table, range(len(table.entrants)))
        progress.launch(change, state.match_id(played.number, table.number, table.replays + 1), table.entrants, deal)


def _correct(change: Change, act: Act) -> None:
    state, correct = change.state, act.correct
    table = state.table(correct.round, correct.table)
    if table.result is None:
        when = "yet" if table.open else "until every team has finished the deal"
        raise TournamentReason.ROUND_IN_PLAY(f"Table {table.number} has no result to correct {when}.")
    if not table.result.revision:
        raise TournamentReason.ROUND_OVER("This table's match never started, so it has no result to correct.")
    if table.result.revision > MAX_CORRECTIONS:
        message = f"A result can be corrected {MAX_CORRECTIONS} times."
        raise TournamentReason.TOO_MANY_CHANGES(message, limit=MAX_CORRECTIONS)
    seats, teams = range(len(table.entrants)), bool(state.competition.team_size)
    scores = list(correct.scores or table.result.scores)
    if not (correct.scores or correct.places or correct.pardoned_seats or correct.HasField("won")):
        raise invalid("act.correct", "must give scores, places, a win or loss, or a pardon")
    if len(scores) != len(seats) or max(map(abs, scores)) > MAX_SCORE or (teams and len(set(scores)) > 1):
        rule = "all the same" if teams else f"none beyond {MAX_SCORE}"
        raise invalid("act.correct.scores", f"must have a score for each of the {len(seats)} seats, {rule}")
    if correct.places and (teams or len(correct.places) != len(seats) or places_by(correct.places) != correct.places):
        raise invalid("act.correct.places", "must have a place for each seat, as in 1, 1, 3, and none for a team")
    if correct.HasField("won") and not teams:
        raise invalid("act.correct.won", "is only for a team")
    pardoned = sorted(set(correct.pardoned_seats))
    if len(pardoned) < len(correct.pardoned_seats) or not all(s in seats and table.forfeited(s) for s in pardoned):
        raise invalid("act.correct.pardoned_seats", "must name seats that forfeited, once each")

    reason = act.reason or "Corrected by the organiser."
    # Only what is ruled goes to scoring, which adds it to the earlier rulings. `table.result` may lack the latest.
    request = CorrectResultRequest(
        scores=correct.scores, places=correct.places, pardoned_seats=pardoned, reason=reason, author_id=act.organiser_id
    )
    if correct.scores:  # Tablestream 0.1 told scoring of a pardon only by the places, which new scores replace.
        request.pardoned_seats[:] = sorted({*pardoned, *(seat for seat, out in table.rulings.items() if not out)})
    if correct.HasField("won"):
        request.won = correct.won
    if table.result.aborted and (correct.scores or correct.places or correct.HasField("won")):
        request.aborted = False
    for seat in pardoned:
        change.add(forfeit_ruled={"match_id": table.result.match_id, "seat": seat, "forfeited": False})
    _check_back_in(change, table, pardoned)
    change.errand(table.result.match_id, correction=request)


def _check_in(change: Change, act: Act) -> None:
    entry.check_in(change, change.state.entrant(act.check_in.entrant_id), by_organiser=True)


def _withdraw(change: Change, act: Act) -> None:
    entry.withdraw(change, change.state.entrant(act.withdraw.entrant_id))


def _reinstate(change: Change, act: Act) -> None:
    entry.reinstate(change, change.state.entrant(act.reinstate.entrant_id))


def _no_show(change: Change, act: Act) -> None:
    entrant = change.state.entrant(act.no_show.entrant_id)
    if not (seats := progress.seats_of(change.state, entrant.id)):
        raise TournamentReason.ENTRANT_NOT_IN("The entrant has no seat in the latest round.")
    # Of several tables, those that they have played to the end stand.
    for seat in seats if len(seats) == 1 else [seat for seat in seats if seat.open]:
        progress.give_up_seat(change, seat, rule_forfeit=True)
    change.add(check_in_changed={"entrant_id": entrant.id, "checked_in": False})


def _disqualify(change: Change, act: Act) -> None:
    entrant = change.state.entrant(act.disqualify.entrant_id)
    if entrant.out != pb.ENTRANT_STATUS_DISQUALIFIED:
        change.add(status_changed={"entrant_id": entrant.id, "out": pb.ENTRANT_STATUS_DISQUALIFIED})
        progress.give_up_open_seats(change, entrant.id, rule_forfeit=True)


def _reissue_code(change: Change, act: Act) -> None:
    entry.reissue_code(change, change.state.entrant(act.reissue_code.entrant_id))


def _approve(change: Change, act: Act) -> None:
    entry.approve(change, change.state.entrant(act.approve.entrant_id))


def _reject(change: Change, act: Act) -> None:
    entry.reject(change, change.state.entrant(act.reject.entrant_id))


def _penalise(change: Change, act: Act) -> None:
    entrant, points = change.state.entrant(act.penalise.entrant_id), round(act.penalise.points, DIGITS)
    if not 0 < abs(points) <= MAX_POINTS:
        raise invalid("act.penalise.points", f"must be a number up to {MAX_POINTS}, and not 0")
    if -points > (held := change.state.competition.penalty_of(entrant.id)):
        raise invalid("act.penalise.points", f"must not give back more than the entrant's {held:g} penalty points")
    change.add(penalised={"entrant_id": entrant.id, "points": points})


def _keep_apart(change: Change, act: Act) -> None:
    state, wanted, apart = change.state, act.keep_apart, change.state.competition.apart
    if len(wanted.entrant_ids) != 2 or len(set(wanted.entrant_ids)) != 2:
        raise invalid("act.keep_apart.entrant_ids", "must name two entrants")
    one, other = (state.entrant(entrant_id).id for entrant_id in wanted.entrant_ids)
    change.refuse_if_over()
    if (other in apart.get(one, ())) == wanted.lifted:
        if not wanted.lifted and max(len(apart.get(each, ())) for each in (one, other)) >= MAX_KEPT_APART:
            message = f"An entrant can be kept apart from {MAX_KEPT_APART} others."
            raise TournamentReason.TOO_MANY_CHANGES(message, limit=MAX_KEPT_APART)
        change.add(kept_apart={"entrant_ids": [one, other], "lifted": wanted.lifted})
    wanted.ClearField("entrant_ids")  # The record is public.


def _finish(change: Change, _: Act) -> None:
    state = change.state
    change.refuse_if_over()
    if state.latest is None:
        raise TournamentReason.ROUND_NOT_READY("No round has been played. Cancel the tournament instead.")
    if state.status != pb.TOURNAMENT_STATUS_BETWEEN_ROUNDS:
        raise TournamentReason.ROUND_IN_PLAY(f"Round {state.round_number} is still being played.")
    change.add(ended={})


def _cancel(change: Change, _: Act) -> None:
    change.refuse_if_over()
    change.add(ended={"cancelled": True})
    for match_id in _open_matches(change):
        change.control(match_id, end={"abort": True})
    if (played := change.state.latest) is not None and played.end_time is None:
        progress.unseal(change, played)


def _open_matches(change: Change) -> Iterator[str]:
    state, latest = change.state, len(change.state.competition.rounds)
    tables = state.latest.open_tables() if state.latest else []
    return (state.match_id(latest, table.number, table.replays) for table in tables)


def _check_back_in(change: Change, table: Table, seats: Iterable[int]) -> None:
    for seat in seats:
        if not change.state.entrants[table.entrants[seat]].checked_in:
            change.add(check_in_changed={"entrant_id": table.entrants[seat], "checked_in": True})


# Each may tidy the act for the record, and returns True if the act belongs there even without any event.
_ACTS: dict[str, Callable[[Change, Act], bool | None]] = {
    "start_round": _start_round,
    "pause": _pause_or_resume,
    "resume": _pause_or_resume,
    "extend": _extend,
    "replay": _replay,
    "correct": _correct,
    "check_in": _check_in,
    "withdraw": _withdraw,
    "no_show": _no_show,
    "disqualify": _disqualify,
    "reinstate": _reinstate,
    "finish": _finish,
    "cancel": _cancel,
    "edit_entrant": editing.edit_entrant,
    "reissue_code": _reissue_code,
    "approve": _approve,
    "reject": _reject,
    "announce": organisers.announce,
    "penalise": _penalise,
    "keep_apart": _keep_apart,
    "answer_call": organisers.answer_call,
}
