"""Who is a leaver, and the ways out of a match. In Lanterns, seat 0 first has a turn of two decisions; then all bid."""

import pytest

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.api.v1 import match_pb2
from tablestream.engine.domain.decisions import offers
from tablestream.engine.exports.verification import Falsified, verify
from tablestream.engine.streaming.updates import UpdateOptions, Updates
from tablestream.infra.result_policy import held_table_up
from tablestream.rules.registry import load_title
from tests.unit.engine.test_clocks import START, Table, reason

DAY = 86_400
PATIENT = {"allowance": "10s", "max_strikes": 100}


def shown(table):
    return Update.FromString(Updates(table.state).build(UpdateOptions(None)))


def step(table, absent=()):
    """Answer one decision, as the seat's holder would. An absent player's clock runs out."""
    seat = min((d.seat for d in table.state.game.required()), key=lambda seat: seat in absent)
    if table.state.occupants[seat].bot_level:
        table.ai_moves(seat)
    elif seat in absent:
        table.wait(table.left(seat))
        table.control("expire")
    else:
        table.move(seat)


def finish(table, absent=()):
    while table.state.result is None:
        step(table, absent)
    verify(table.state.encoding.title, table.export())
    return table.state.result


def counts(ending):
    return ending.decisions.own, ending.decisions.missed, ending.decisions.relieved


def test_when_everybody_plays_the_board_is_what_counts():
    result = finish(Table(3))
    assert (result.counted_places, result.counted_winners) == (result.places, result.winners)
    assert result.counted_scores == result.scores
    assert [(ending.leaver, counts(ending)) for ending in result.endings] == [(False, (5, 0, 0))] * 3


def test_a_player_who_reclaims_the_seat_for_the_last_move_is_a_leaver():
    table = Table()
    while table.state.game.round < 3 or table.state.game.stake == 0:
        step(table, absent=[0])
    table.control("reclaim", 0)
    result = finish(table)
    ending = result.endings[0]
    assert (ending.occupancy, ending.leaver, counts(ending)) == (match_pb2.OCCUPANCY_PLAYER, True, (1, 6, 0))
    assert ending.decisions.missed_share == 6 / 7
    assert (result.counted_places, result.counted_winners) == ([2, 1], [1])


@pytest.mark.parametrize(("share", "leaver"), [(None, True), (2 / 7, False), (0.28, True)])
def test_timeouts_alone_make_a_leaver_only_above_the_share(share, leaver):
    table = Table(clock=PATIENT, leaver_share=share)
    step(table, absent=[0])
    step(table, absent=[0])
    ending = finish(table).endings[0]
    assert (counts(ending), ending.leaver) == ((5, 2, 0), leaver)


def test_nobody_can_pad_their_own_decisions_with_undos_optional_actions_or_windows():
    table = Table(undo_allowed=True)
    for _ in range(3):
        table.move(0)
        table.control("undo", 0)
    table.move(0, optional=True)
    assert table.state.attendance.own == [0, 0]
    seat = table.to_window()
    before = table.state.attendance.counts(seat)
    table.move(seat)
    assert table.state.attendance.counts(seat) == before


def test_letting_a_window_lapse_is_no_missed_decision():
    table = Table()
    table.to_window()
    table.wait(3)
    table.control("expire")
    assert table.state.attendance.missed == [0, 0]


@pytest.mark.parametrize("time_called", [True, False])
def test_at_a_time_limit_only_whoever_held_the_table_up_is_a_leaver(time_called):
    table = Table(3)
    while table.state.game.round < 2:
        table.wait(1)
        step(table)
    table.wait(30)
    table.control("end", time_called=time_called)
    result = finish(table)
    assert [(ending.held_up, ending.leaver) for ending in result.endings] == [
        (False, False),
        (time_called, time_called),
        (False, False),
    ]
    assert counts(result.endings[2]) == (1, 0, 4)


def test_a_table_that_is_slow_all_round_has_nobody_to_blame():
    table = Table(3)
    while table.state.game.round < 3 or not table.state.game.stake:
        table.wait(5)
        step(table)
    table.control("end", time_called=True)
    assert not any(ending.leaver for ending in finish(table).endings)


def test_players_of_one_speed_arent_blamed_because_ai_seats_beside_them_are_quick():
    table = Table(4, bots=[3])
    table.control("resign", 2)
    while table.state.game.round < 3:
        table.wait(5 * (table.state.game.required()[0].seat < 2))
        step(table)
    table.control("end", time_called=True)
    assert [ending.held_up for ending in finish(table).endings] == [False] * 4


@pytest.mark.parametrize(
    ("awaited", "own", "players", "blamed"),
    [
        ([600, 100, 100, 100], [60, 10, 10, 10], range(4), ()),  # One is asked more often.
        ([600, 100, 100, 100], [20, 10, 10, 10], range(4), (0,)),
        ([900, 900, 10, 10], [9, 9, 9, 9], range(4), (0, 1)),
        ([50, 50, 50, 50], [0, 0, 0, 0], range(4), (0, 1, 2, 3)),  # All were asked at once, and none answered.
        ([900, 1], [1, 0], range(2), (0,)),  # The first moved at the last moment.
        ([900, 20], [9, 0], [0], (0,)),
        ([20, 900], [9, 0], [0], ()),  # The AI was the slow one.
        ([0, 0], [0, 0], range(2), ()),
    ],
)
def test_blame_goes_by_the_time_that_a_decision_took(awaited, own, players, blamed):
    assert held_table_up(awaited, own, players) == blamed


def test_pauses_and_outages_hold_nobody_to_blame():
    table = Table()
    table.wait(2)
    table.control("pause")
    table.wait(500)
    table.control("resume")
    table.wait(503)
    table.control("preferences", 1, outage=500, asking="ASKING_NEVER")
    assert table.state.attendance.awaited_ms == [5000, 0]


def test_if_time_is_called_before_some_have_had_a_move_the_ai_wins_it_for_none_of_them():
    table = Table(3)
    table.wait(60)
    table.control("end", time_called=True)
    result = finish(table)
    assert (result.counted_places, result.counted_winners) == ([3, 1, 1], [])


def test_a_team_keeps_what_it_had_reached_when_ai_seats_took_over():
    table = Table(title=load_title("lotr"), clock={})
    while (reached := table.state.game.outcome().scores[0]) < 3:
        step(table)
    table.control("end")
    result = finish(table)
    assert (result.counted_scores, result.counted_winners) == ([reached] * 2, [])
    assert result.scores[0] > reached


def test_a_match_can_be_called_off_until_each_seat_has_moved():
    table = Table()
    table.move(0)
    table.move(0)
    assert [seat.can_call_off for seat in shown(table).seats] == [True, True]
    begun = Table()
    for seat in (0, 0, 1):
        begun.move(seat)
    assert not any(seat.can_call_off for seat in shown(begun).seats)
    assert reason(begun.control, "call_off", 0) == "CONTROL_NOT_APPLICABLE"

    table.control("call_off", 1)
    result = finish(table)
    assert (result.end_reason, result.counted_winners) == (match_pb2.END_REASON_ABORTED, [])
    assert [ending.called_off for ending in result.endings] == [False, True]


def test_nobody_keeps_the_right_to_call_off_by_never_moving():
    table = Table(clock=PATIENT)
    for _ in range(4):
        step(table, absent=[1])
    assert reason(table.control, "call_off", 1) == "CONTROL_NOT_APPLICABLE"


def test_neither_a_tournaments_player_nor_one_who_has_resigned_can_call_off():
    assert reason(Table(tournament_id="cup").control, "call_off", 0) == "CONTROL_NOT_APPLICABLE"
    table = Table()
    table.control("resign", 0)
    assert reason(table.control, "call_off", 0) == "SEAT_TAKEN_OVER"


def test_the_last_player_can_end_the_match_at_once_and_wins():
    table = Table(3)
    table.control("resign", 0)
    assert reason(table.control, "claim_walkover", 1) == "CONTROL_NOT_APPLICABLE"
    table.control("resign", 2)
    assert [seat.can_claim_walkover for seat in shown(table).seats] == [False, True, False]
    assert reason(table.control, "claim_walkover", 2) == "SEAT_TAKEN_OVER"
    table.control("claim_walkover", 1)
    result = finish(table)
    assert (result.end_reason, result.counted_places) == (match_pb2.END_REASON_WALKOVER, [3, 1, 2])
    assert result.winners == result.counted_winners == [1]


def test_no_walkover_is_offered_while_it_would_make_its_claimant_a_leaver():
    table = Table(clock=PATIENT, leaver_share=0.5)
    step(table, absent=[0])
    table.control("resign", 1)
    assert not shown(table).seats[0].can_claim_walkover
    assert reason(table.control, "claim_walkover", 0) == "CONTROL_NOT_APPLICABLE"
    table.move(0)
    table.control("claim_walkover", 0)
    assert finish(table).counted_winners == [0]


def test_a_leaver_who_played_ranks_above_one_who_only_came_back_to_resign():
    table = Table(3)
    while not table.state.occupants[0].bot_level:
        step(table, absent=[0])
    table.control("resign", 1)
    table.control("reclaim", 0)
    table.control("resign", 0)
    assert finish(table).counted_places == [3, 2, 1]


def test_a_walkover_is_no_way_to_beat_an_ai_opponent():
    assert reason(Table(bots=[1]).control, "claim_walkover", 0) == "CONTROL_NOT_APPLICABLE"
    table = Table(3, bots=[2])
    table.control("resign", 1)
    table.control("claim_walkover", 0)
    assert finish(table).counted_places == [2, 3, 1]


def test_a_team_has_no_walkover():
    table = Table(title=load_title("lotr"))
    table.control("resign", 1)
    assert reason(table.control, "claim_walkover", 0) == "CONTROL_NOT_APPLICABLE"


def test_with_no_clock_a_seat_can_be_taken_over_after_a_day_of_silence():
    table = Table(clock={}, max_silence=f"{DAY}s")
    assert shown(table).awaited[0].take_over_time.ToMilliseconds() == START + DAY * 1000
    table.wait(DAY - 1)
    table.move(0, optional=True)  # That answers nothing.
    assert reason(table.control, "take_over", 1, seat=0) == "NOT_DUE"
    table.wait(1)
    assert reason(table.control, "take_over", 0, seat=0) == "CONTROL_NOT_APPLICABLE"
    assert reason(table.control, "take_over", 0, seat=1) == "CONTROL_NOT_APPLICABLE"
    assert reason(table.control, "take_over", 1, seat=2) == "INVALID_FIELD"
    table.control("take_over", 1, seat=0)
    assert table.state.occupants[0].occupancy == match_pb2.OCCUPANCY_TIMED_OUT

    table.control("reclaim", 0)
    assert offers(table.state)[0].required is not None
    table.control("take_over", 1, seat=0)  # Reclaiming isn't moving.
    table.control("reclaim", 0)
    table.move(0)
    assert reason(table.control, "take_over", 1, seat=0) == "NOT_DUE"


def test_players_who_were_told_of_no_limit_have_thirty_days():
    assert shown(Table(clock={})).awaited[0].take_over_time.ToMilliseconds() == START + 30 * DAY * 1000


def test_an_outage_is_no_silence():
    table = Table(clock={}, max_silence="100s")
    table.wait(150)
    table.control("preferences", 1, outage=60, asking="ASKING_NEVER")
    assert reason(table.control, "take_over", 1, seat=0) == "NOT_DUE"
    table.wait(10)
    table.control("take_over", 1, seat=0)


@pytest.mark.parametrize("table", [{}, {"clock": {}, "bots": [1]}], ids=["a clock", "no other player"])
def test_elsewhere_no_seat_is_offered_for_a_take_over(table):
    assert not shown(Table(**table)).awaited[0].HasField("take_over_time")


@pytest.mark.parametrize("field", ["counted_places", "counted_winners", "counted_scores"])
def test_an_export_whose_verdict_was_changed_doesnt_verify(field):
    table = Table()
    table.control("resign", 0)
    finish(table)
    export = table.export()
    for result in (export.result, export.entries[-1].match_events[-1].match_ended.result):
        getattr(result, field)[0] -= 1
    with pytest.raises(Falsified, match="that count"):
        verify(table.state.encoding.title, export)
