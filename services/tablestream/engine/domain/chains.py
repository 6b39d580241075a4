"""Works out every version that one command makes: its own, its further actions', and auto-answers.

They are stored in one atomic append, so no crash can come between them, and each is an ordinary entry of the log.
"""

from collections.abc import Collection

from tablestream.engine.domain import auto_answers
from tablestream.engine.domain.decisions import read_action
from tablestream.engine.domain.errors import EngineReason
from tablestream.engine.domain.pending import PendingVersion
from tablestream.infra.eventlog.idempotency import NO_RECEIPT
from tablestream.rules import Action, Seat

MAX_ACTIONS = 16
"""In one request."""

MAX_AUTO_ANSWERS = 50
"""For one command. The next question is then asked as usual, so that no title can keep an engine busy for ever."""


def finish_all(pending: PendingVersion) -> list[PendingVersion]:
    """Finish a command's version and all that follow from it at once, or refuse the whole command."""
    chain = [pending]
    if pending.actions:
        _take_further_actions(chain)
    if pending.state.auto_answering:
        for _ in range(MAX_AUTO_ANSWERS - sum(each.state.auto_answered is not None for each in chain)):
            if not (answers := auto_answers.due(chain[-1].state)):
                break
            _answer_first(chain, answers)
    chain[-1].finish()
    return chain


def _take_further_actions(chain: list[PendingVersion]) -> None:
    first = chain[0]
    assert first.command.seat is not None
    seat, receipt, first.receipt = Seat(first.command.seat), first.receipt, NO_RECEIPT
    for index, encoded in enumerate(first.actions[1:], 1):
        action, required = _make_way(chain, seat, read_action(first.state, encoded), index)
        pending = _next(chain, [seat])
        pending.sign(seat, first.command.player_id)
        pending.move(seat, action, required=required, by_player=True)
    chain[-1].receipt = receipt


def _make_way(chain: list[PendingVersion], seat: Seat, action: Action | None, index: int) -> tuple[Action, bool]:
    """Give auto-answers until an action is offered. Return it, and whether it answers the required decision."""
    while True:
        # This comes first, and has one message for all causes, so that a refusal tells nothing of what was hidden.
        if not chain[-1].kept_to_itself(seat):
            raise EngineReason.ACTIONS_INTERRUPTED(index=index)
        state = chain[-1].state
        for position, decision in enumerate(state.game.decisions(seat)):
            if action is not None and action in decision.options:
                return action, position == 0
        if len(chain) - index >= MAX_AUTO_ANSWERS or not (answers := auto_answers.due(state)):
            raise EngineReason.ILLEGAL_ACTION(
                f"`actions[{index}]` isn't offered after those before it, so none was taken.", index=index
            )
        _answer_first(chain, answers)


def _answer_first(chain: list[PendingVersion], answers: dict[Seat, Action]) -> None:
    _next(chain, answers).auto_answer(*next(iter(answers.items())))


def _next(chain: list[PendingVersion], answered: Collection[Seat]) -> PendingVersion:
    chain.append(chain[-1].follow(answered))
    return chain[-1]
