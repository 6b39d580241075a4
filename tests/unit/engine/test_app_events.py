from random import Random

import pytest

from tablestream.api.v1.control_pb2 import Control
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.domain import controls
from tablestream.engine.domain.app_events import app_events
from tablestream.engine.domain.encoding import Encoding
from tablestream.engine.domain.pending import PendingVersion
from tablestream.engine.domain.state import MatchState
from tablestream.infra.match_setup import complete_settings
from tablestream.rules.registry import all_titles


def versions(title, seed, clock):
    """Yield each version of a random match, in which some moves are made for the player, as by a timeout."""
    rng, seats = Random(seed), [{"player_id": f"p{n}", "app_id": "app"} for n in range(3)]
    complete_settings(title, 3, info := MatchInfo(id="m", title=title.id, seats=seats, clock=clock))
    pending = PendingVersion(MatchState.empty(Encoding(title), info, rng.randbytes(32)), 1000, 1000)
    pending.begin()
    pending.events += pending.state.game.start()
    while pending.finish() and pending.state.result is None:
        yield pending
        pending = PendingVersion(pending.state, pending.now + 5000, 1000)
        decision, by_player = rng.choice(pending.state.game.required()), rng.random() < 0.9
        pending.sign(decision.seat, f"p{decision.seat}" * by_player)
        pending.move(decision.seat, rng.choice(decision.options), required=True, by_player=by_player)
    yield pending


@pytest.mark.parametrize("clock", [{}, {"allowance": {"seconds": 86_400}}], ids=["no clock", "a day"])
@pytest.mark.parametrize("title", all_titles(), ids=lambda title: title.id)
def test_a_site_that_looks_only_after_an_event_or_its_users_move_knows_every_question_and_deadline(title, clock):
    known, deadlines, events, moves = {}, {}, 0, 0
    for pending in versions(title, 1, clock):
        clocks = pending.state.seats
        if pending.command.player_id and pending.command.seat in known:
            known[pending.command.seat] = clocks[pending.command.seat].asked_version
        for event in app_events(pending):
            if event.type in ("turn.started", "turn.changed"):
                assert (event.turn.seat in known) == (event.type == "turn.changed")
                known[event.turn.seat] = event.turn.since_version
                deadlines[event.turn.seat] = event.turn.deadline.ToMilliseconds()
                events += 1
            elif event.type == "turn.ended":
                del known[event.seats[0]]
        assert known == {each.seat: each.asked_version for each in clocks if each.asked_version}
        assert {seat: deadlines[seat] for seat in known} == {seat: clocks[seat].deadline_ms for seat in known}
        moves += 1
    assert 20 < events < moves


@pytest.mark.parametrize("title", all_titles(), ids=lambda title: title.id)
def test_no_question_is_told_that_a_default_move_is_about_to_answer(title):
    pending, overdue = next(versions(title, 1, {"allowance": {"seconds": 86_400}, "max_strikes": 10})), 0
    while pending.state.result is None and not any(each.bot_level for each in pending.state.occupants):
        now = min(each.deadline_ms for each in pending.state.seats if each.deadline_ms)
        pending = PendingVersion(pending.state, now, 1000)
        controls.carry_out(pending, controls.CONTROLS["expire"], Control(expire={}), None, "")
        pending.finish()
        overdue += any(each.deadline_ms == now for each in pending.state.seats)
        told = [each.turn for each in app_events(pending) if each.type == "turn.changed"]
        assert all(each.deadline.ToMilliseconds() > now for each in told)
    assert overdue
