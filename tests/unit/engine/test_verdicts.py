"""What a seat's status foretells about hints and the Hall of Fame."""

import pytest

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.api.v1.control_pb2 import MatchEvent
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState
from tablestream.engine.streaming.updates import UpdateOptions, Updates
from tablestream.rules.registry import load_title

ANA, BO = {"player_id": "ana"}, {"player_id": "bo"}
LEFT = {"occupancy_changed": {"seat": 1, "occupancy": "OCCUPANCY_TIMED_OUT", "bot_level": "random"}}
BACK = {"occupancy_changed": {"seat": 1, "occupancy": "OCCUPANCY_PLAYER"}}


def statuses(events=(), title="lotr", seats=(ANA, BO), **info):
    empty = MatchState.empty(Encoding(load_title(title)), MatchInfo(id="m", seats=seats, **info), bytes(32))
    pending = PendingVersion(empty, 1000, 30_000, 0)
    pending.begin()
    pending.events += pending.state.game.start()
    pending.finish()
    for event in events:
        pending.state.apply(MatchEvent(**event))
    return Update.FromString(Updates(pending.state).build(UpdateOptions(None, decisions=False))).seats


@pytest.mark.parametrize(
    ("match", "apart"),
    [
        ({}, False),
        ({"events": [{"timed_out": {"seat": 1, "strike": True}}]}, False),
        ({"events": [{"match_ended": {"result": {"end_reason": "END_REASON_COMPLETED"}}}]}, False),
        ({"events": [{"match_ended": {"result": {"end_reason": "END_REASON_ABORTED"}}}]}, True),
        ({"events": [{"first_hint_taken": {"seat": 1}}]}, True),
        ({"events": [LEFT]}, True),
        ({"events": [LEFT, BACK]}, True),
        ({"seats": [ANA, {"bot_level": "random"}]}, True),
        ({"seats": [ANA, {**BO, "bot_account": True}]}, True),
        ({"seed_chosen": True}, True),
        ({"fork": {"match_id": "other"}}, True),
        ({"title": "elgrande"}, False),
    ],
    ids=str,
)
def test_every_team_but_an_unaided_one_is_ranked_apart(match, apart):
    assert [status.ranked_apart for status in statuses(**match)] == [apart] * 2


@pytest.mark.parametrize(("match", "forbidden"), [({}, False), ({"rated": True}, True), ({"tournament_id": "t"}, True)])
def test_hints_are_forbidden_in_rated_and_tournament_matches(match, forbidden):
    assert [status.hints_forbidden for status in statuses(title="elgrande", **match)] == [forbidden] * 2
