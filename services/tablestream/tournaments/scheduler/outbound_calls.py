"""Carries out errands: the calls to engines and scoring that a tournament's log asks for."""

from enum import Enum, auto

import structlog

from tablestream.api.store.v1.tournaments_pb2 import TournamentErrand
from tablestream.api.v1 import scoring_pb2
from tablestream.api.v1.engine_pb2 import CreateMatchRequest
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.infra.errors import Code, CommonReason, Refusal
from tablestream.infra.match_setup import known_title
from tablestream.infra.rpc.peers import Peers
from tablestream.tournaments.domain.state import State
from tablestream.tournaments.ports import Launcher

_SCORING = scoring_pb2.DESCRIPTOR.services_by_name["ScoringService"]
_FOR_GOOD = (Code.INVALID_ARGUMENT, Code.FAILED_PRECONDITION, Code.NOT_FOUND, Code.ALREADY_EXISTS)
_UNREMARKABLE = ("MATCH_FINISHED", "CONTROL_NOT_APPLICABLE")
_log = structlog.get_logger()


class Outcome(Enum):
    """What became of an errand."""

    DONE = auto()
    LATER = auto()
    UNSTARTED = auto()
    """The engine will never start this match."""


def match_request(state: State, errand: TournamentErrand) -> CreateMatchRequest:
    """Return the request that starts a table's match. It is the same every time."""
    found = state.find_match(errand.match_id)
    assert found is not None
    (played, _), (form, seats), deal = found, state.launch_terms(errand), errand.launch.deal
    match = MatchInfo(
        id=errand.match_id,
        title=state.setup.title,
        seats=seats,
        options={**form.options, **form.stages[played.stage].options},
        clock=form.clock,
        spectating=form.spectating,
        bot_pace=form.bot_pace,
        rated=form.rated and not deal and all(seat.player_id for seat in seats),
        leaver_share=form.leaver_share if form.HasField("leaver_share") else None,
        sealed=bool(deal),
        tournament_id=state.setup.id,
    )
    return CreateMatchRequest(match=match, seed=deal)


class OutboundCalls:
    """Makes the calls to engines and scoring that errands ask for. Every call is safe to repeat."""

    def __init__(self, peers: Peers, launcher: Launcher) -> None:
        self._peers = peers
        self._launcher = launcher

    async def run(self, state: State, errand: TournamentErrand, given: int) -> Outcome:
        """Try an errand once. `given` is when it was stored."""
        title = known_title(state.setup.title)
        request_id = f"{given}-{errand.id}"  # After a restore, the same number can be another errand.
        try:
            if errand.HasField("launch"):
                await self._launcher.launch(match_request(state, errand))
            elif errand.HasField("control"):
                seat = errand.seat if errand.HasField("seat") else None
                await self._peers.control(title, errand.match_id, errand.control, request_id, seat)
            else:
                request = scoring_pb2.CorrectResultRequest(match_id=errand.match_id, request_id=request_id)
                request.MergeFrom(errand.correction)
                await self._peers.call("scoring", _SCORING, "CorrectResult", request, scoring_pb2.CorrectResultResponse)
        except Refusal as refusal:
            for_good = refusal.code in _FOR_GOOD or refusal.reason == "TOO_MANY_REVISIONS"
            if not for_good or refusal.reason == CommonReason.FORMAT_TOO_NEW.name:
                return Outcome.LATER
            if refusal.reason not in _UNREMARKABLE:
                _log.warning("a tournament's errand was refused", match_id=errand.match_id, reason=refusal.reason)
            if errand.HasField("launch") and refusal.code is not Code.ALREADY_EXISTS:
                return Outcome.UNSTARTED
        return Outcome.DONE
