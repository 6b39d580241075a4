"""Decides what a command does to a match, or refuses it."""

from hashlib import blake2b

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest
from tablestream.engine.domain import access, controls, decisions, house
from tablestream.engine.domain.chains import MAX_ACTIONS
from tablestream.engine.domain.decisions import DecisionId
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import CommonReason, invalid
from tablestream.infra.eventlog.idempotency import NO_RECEIPT, Receipt
from tablestream.infra.fields import check_request_id
from tablestream.rules import Traits

_PEOPLE = (Role.PLAYER, Role.APP)


def receipt_for(request: ActRequest, caller: Caller) -> Receipt:
    """Return the digests of a command's request id and content, by which a repeat is recognised."""
    if not (request_id := request.request_id):
        return NO_RECEIPT
    scoped = f"{caller.role} {caller.subject} {caller.seat} {check_request_id(request_id)}"
    key = blake2b(scoped.encode(), digest_size=12).digest()
    return Receipt(key, blake2b(request.SerializeToString(deterministic=True), digest_size=6).digest())


def check_choice(request: ActRequest, caller: Caller, traits: Traits) -> str | None:
    """Return the name of a request's `choice`, or None if it has `actions` that may be tried."""
    choice, count = request.WhichOneof("choice"), len(request.actions)
    if not count:
        if choice is None:
            raise invalid("choice", "must be set: give an `option_index`, an `action`, a `control` or `actions`")
    elif choice is not None:
        raise invalid("actions", f"can't be sent together with `{choice}`")
    elif count > MAX_ACTIONS:
        raise invalid("actions", f"must be at most {MAX_ACTIONS}")
    elif count > 1 and traits.leaks:
        raise invalid("actions", "must be only one in this title, where a refusal could show what another seat holds")
    elif count > 1 and caller.role is Role.BOT:
        raise invalid("actions", "must be only one for an AI seat, which keeps the table's pace")
    return choice


def decide(request: ActRequest, caller: Caller, then: MatchState | None, pending: PendingVersion) -> None:
    """Carry out a move or a control on a match's next version. `then` is as for `decisions.chosen_action`."""
    if request.HasField("control"):
        _control(pending, request, caller)
    else:
        _move(pending, request, caller, then)


def take_first_hint(seat: int, pending: PendingVersion) -> None:
    """Put on record that a seat has taken a hint."""
    state = pending.before
    if state.occupants[seat].hinted or state.result is not None:
        raise EngineReason.CONTROL_NOT_APPLICABLE()
    pending.sign(seat, state.players[seat])
    pending.emit(first_hint_taken={"seat": seat})


def _move(pending: PendingVersion, request: ActRequest, caller: Caller, then: MatchState | None) -> None:
    state, named, bot = pending.before, DecisionId.parse(request.decision_id), caller.role is Role.BOT
    _check_may_move(state, named, request, caller)
    action, required = decisions.chosen_action(state, named, request, then)
    pending.sign(named.seat, "" if bot else state.players[named.seat], bot=bot)
    pending.move(named.seat, action, required=required, by_player=not bot)
    if required and not named.required:
        pending.spend_optional(named.seat)
    if request.actions:
        pending.actions = request.actions


def _control(pending: PendingVersion, request: ActRequest, caller: Caller) -> None:
    state, kind = pending.before, request.control.WhichOneof("kind")
    if kind is None:
        raise invalid("control", "must have one of its kinds set")
    handling = controls.CONTROLS[kind]
    app_id = caller.subject if caller.role is Role.APP and handling.for_apps and not request.player_id else ""
    if app_id:
        house.check_may_control(state, app_id, request.control)
    elif not (kind == "resume" and caller.role in _PEOPLE and house.players_may_resume(state)):
        _check_role(state, handling, kind, caller)
    seat, player_id = request.seat if request.HasField("seat") else None, ""
    if caller.role in _PEOPLE and not app_id:
        seat = access.own_seat(state, caller, request.player_id, seat)
        player_id = state.players[seat]
    elif seat is not None and not 0 <= seat < len(state.seats):
        raise invalid("seat", f"must be from 0 to {len(state.seats) - 1}")
    controls.carry_out(pending, handling, request.control, seat, player_id, app_id)


def _check_role(state: MatchState, handling: controls.Handling, kind: str, caller: Caller) -> None:
    if caller.role is Role.APP and handling.for_apps:
        raise CommonReason.ROLE_NOT_ALLOWED(f"An app sends `{kind}` for itself, with no `player_id`.")
    if caller.role not in handling.roles or (caller.role is Role.TIMEKEEPER and caller.subject != state.id):
        raise CommonReason.ROLE_NOT_ALLOWED(f"A caller with the role {caller.role.value} may not send `{kind}`.")


def _check_may_move(state: MatchState, named: DecisionId, request: ActRequest, caller: Caller) -> None:
    seats = access.seats_of(state, caller, request.player_id)
    claimed = request.seat if request.HasField("seat") else None
    if not seats or (claimed is not None and claimed not in seats):
        raise EngineReason.NOT_SEATED()
    if named.seat not in seats or claimed not in (None, named.seat):
        raise EngineReason.NOT_YOUR_DECISION()
    if state.result is not None:
        raise EngineReason.MATCH_FINISHED()
    if state.occupants[named.seat].bot_level and caller.role is not Role.BOT:
        raise EngineReason.SEAT_TAKEN_OVER()
    if state.paused:
        raise EngineReason.MATCH_PAUSED()
