"""Who counts as never having come, when AI seats finish a match at its time limit."""

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.tournaments.scheduler.absence import RollCall

TIMED_OUT = {"timed_out": {"seat": 0, "strike": True}}


def handed_to(occupancy):
    return {"occupancy_changed": {"seat": 0, "occupancy": f"OCCUPANCY_{occupancy}"}}


def absent(*versions, strikes=1):
    """Seat 0 is asked anew in every version, is then relieved, and its AI moves."""
    roll = RollCall(Update(seats=[{"occupancy": "OCCUPANCY_RELIEVED", "strikes": strikes}]))
    for version, events in enumerate([[{"match_created": {}}], *versions, [handed_to("RELIEVED")], []], 1):
        roll.see(Update(version=version, match_events=events, awaited=[{"seat": 0, "since_version": version}]))
    return roll.absent == {0}


def test_neither_a_default_move_nor_a_pause_nor_the_ais_move_is_the_players():
    assert absent([TIMED_OUT], [{"match_paused": {}}], [{"match_resumed": {}}])


def test_one_move_or_taking_the_seat_back_shows_that_the_player_came():
    assert not absent([TIMED_OUT], [])
    assert not absent([TIMED_OUT], [{"clock_extended": {"outage": True}}])
    assert not absent([TIMED_OUT, handed_to("TIMED_OUT")], [handed_to("PLAYER")])


def test_a_player_whose_clock_never_ran_out_may_have_been_thinking():
    assert not absent(strikes=0)
