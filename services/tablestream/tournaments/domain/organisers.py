"""Decides who directs a tournament, and on what they and its players tell one another."""

from tablestream.api.v1 import players_pb2
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.api.v1.tournament_pb2 import OrganiserAct as Act
from tablestream.infra.errors import invalid
from tablestream.infra.fields import check_text
from tablestream.tournaments.domain.change import Change
from tablestream.tournaments.domain.creation import check_paragraphs
from tablestream.tournaments.domain.errors import TournamentReason
from tablestream.tournaments.domain.progress import seats_of
from tablestream.tournaments.domain.state import State

MAX_CO_ORGANISERS = 20
MAX_ANNOUNCEMENT = 1000
MAX_ANNOUNCEMENTS = 500
MAX_ANNOUNCEMENTS_A_MINUTE = 10
MAX_CALL_TEXT = 300
MAX_CALLS = 20

_MAY_ORGANISE = (players_pb2.ACCOUNT_ROLE_ORGANISER, players_pb2.ACCOUNT_ROLE_PLAYER)


def add(change: Change, act: Act, account: players_pb2.Account | None, *, operator: bool) -> None:
    """Make an account a co-organiser. It isn't asked, but can step down for good."""
    state = change.state
    _check_creator(state, act, operator)
    if account is None or account.role not in _MAY_ORGANISE or account.banned:
        raise invalid("act.add_organiser.account_id", "must be the id of an organiser or a player")
    if account.id in state.organisers:
        return
    if account.id in state.stepped_down and not operator:
        raise TournamentReason.NOT_THE_ORGANISER("They have stepped down, so only an operator can add them again.")
    if len(state.organisers) > MAX_CO_ORGANISERS:
        message = f"A tournament can have {MAX_CO_ORGANISERS} co-organisers."
        raise TournamentReason.TOO_MANY_CHANGES(message, limit=MAX_CO_ORGANISERS)
    act.add_organiser.name = account.display_name
    change.add(organiser_changed={"organiser": {"id": account.id, "name": account.display_name}})


def remove(change: Change, act: Act, *, operator: bool) -> None:
    """Take a co-organiser's rights away. What they did stays on the record."""
    state, account_id = change.state, act.remove_organiser.account_id
    if account_id == state.setup.organiser_id:
        raise invalid("act.remove_organiser.account_id", "must not be the tournament's creator")
    if not (own_wish := account_id == act.organiser_id):
        _check_creator(state, act, operator)
    if account_id in state.organisers:
        act.remove_organiser.name = state.organisers[account_id]
        change.add(organiser_changed={"organiser": {"id": account_id}, "removed": True, "stepped_down": own_wish})


def announce(change: Change, act: Act) -> bool:
    """Check an announcement, which is nothing but its place on the record."""
    state = change.state
    act.announce.text = check_paragraphs("act.announce.text", act.announce.text, MAX_ANNOUNCEMENT)
    if not act.announce.text:
        raise invalid("act.announce.text", "must not be empty")
    if state.act_counts["announce"] >= MAX_ANNOUNCEMENTS:
        message = f"A tournament can have {MAX_ANNOUNCEMENTS} announcements."
        raise TournamentReason.TOO_MANY_CHANGES(message, limit=MAX_ANNOUNCEMENTS)
    most = MAX_ANNOUNCEMENTS_A_MINUTE
    if len(state.announcements) >= most and change.now - state.announcements[-most].time.ToMilliseconds() < 60_000:
        raise TournamentReason.ANNOUNCING_TOO_FAST(f"A tournament can have {most} announcements a minute.", limit=most)
    return True


def call(change: Change, player_id: str, text: str, match_id: str = "") -> None:
    """Call an organiser to a player's table, unless they are waiting for one already."""
    state, text = change.state, text.strip() and check_text("text", text, MAX_CALL_TEXT)
    entrant = state.entrant_of(player_id)
    change.refuse_if_over()
    seats = [seat for seat in seats_of(state, entrant.id) if match_id in ("", seat.match_id)]
    if match_id and not seats:
        raise invalid("match_id", "must be one of the entrant's matches in the latest round")
    if entrant.out and not any(seat.open for seat in seats):
        raise TournamentReason.ENTRANT_NOT_IN("Only those who are in the tournament can call an organiser.")
    if entrant.id in state.open_calls:
        return
    if len(state.calls_of.get(entrant.id, ())) >= MAX_CALLS:
        raise TournamentReason.TOO_MANY_CHANGES(f"An entrant may call {MAX_CALLS} times.", limit=MAX_CALLS)
    made = pb.OrganiserCall(
        id=len(state.organiser_calls) + 1,
        entrant_id=entrant.id,
        round=len(state.competition.rounds),
        table=max(seats, key=lambda seat: seat.open).table if seats else 0,
        text=text,
    )
    made.time.FromMilliseconds(change.now)
    change.add(organiser_called={"call": made, "player_id": player_id})


def answer_call(change: Change, act: Act) -> None:
    """Close a call. Another organiser may have been quicker."""
    state, call_id = change.state, act.answer_call.call_id
    if not 1 <= call_id <= len(state.organiser_calls):
        raise TournamentReason.CALL_NOT_FOUND(f"There is no call {call_id} in this tournament.")
    waiting = state.open_calls.get(state.organiser_calls[call_id - 1].call.entrant_id)
    if waiting is not None and waiting.id == call_id:
        change.add(call_answered={"call_id": call_id})


def _check_creator(state: State, act: Act, operator: bool) -> None:
    if act.organiser_id != state.setup.organiser_id and not operator:
        raise TournamentReason.NOT_THE_ORGANISER("Only the tournament's creator may add or remove co-organisers.")
