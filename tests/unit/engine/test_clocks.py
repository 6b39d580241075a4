"""Clocks, strikes and take-overs, with the time passed in. In Lanterns, seat 0 first has a turn of two decisions."""

import pytest
from google.protobuf.json_format import ParseDict
from msgspec.structs import replace

from tablestream.api.v1 import match_pb2
from tablestream.api.v1.control_pb2 import Control
from tablestream.engine.domain import controls
from tablestream.engine.domain.decisions import offers
from tablestream.engine.domain.state import MatchState
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.infra.auth.callers import Role
from tablestream.infra.errors import Refusal
from tests.third_title.install import TITLE

START = 1_000_000
CLOCK = {"allowance": "10s", "bank": "60s", "window": "3s", "max_strikes": 2}


class Table(OfflineMatch):
    def __init__(self, seats=2, clock=CLOCK, bots=(), title=TITLE, **info):
        people = [{"bot_level": "random"} if seat in bots else {"player_id": f"p{seat}"} for seat in range(seats)]
        info = ParseDict({"id": "m", "seats": people, "clock": clock, **info}, match_pb2.MatchInfo())
        super().__init__(title, info, bytes(32), START)

    def wait(self, seconds):
        self.now += int(seconds * 1000)

    def move(self, seat, *, optional=False):
        offer = offers(self.state)[seat]
        self.play([(seat, (offer.optional if optional else offer.required).decision.options[-1])])

    def ai_moves(self, seat):
        pending, decision = self.pending(), offers(self.state)[seat].required.decision
        pending.sign(seat, bot=True)
        pending.move(seat, decision.options[-1], required=True, by_player=False)
        self.store(pending)

    def control(self, kind, seat=None, /, outage=0, **body):
        pending = self.pending(outage * 1000)
        sender = "" if Role.SERVICE in controls.CONTROLS[kind].roles else f"p{seat}"
        controls.carry_out(pending, controls.CONTROLS[kind], Control(**{kind: body}), seat, sender)
        self.store(pending)

    def left(self, seat):
        """Seconds until the seat's deadline, or None."""
        deadline = self.state.seats[seat].deadline_ms
        return (deadline - self.now) / 1000 if deadline else None

    def bank(self, seat):
        return self.state.seats[seat].bank_ms / 1000

    def to_window(self):
        for seat in range(len(self.state.seats)):
            self.control("preferences", seat, asking="ASKING_ALWAYS")
        while not (decision := self.state.game.required()[0]).window:
            self.play([(decision.seat, decision.options[-decision.seat])])
        return decision.seat

    def store(self, pending):
        """Every test also shows that folding the records gives the live state."""
        super().store(pending)
        folded = MatchState.before(self.state.encoding, self.entries[0].record)
        for entry in self.entries:
            folded.fold(entry.record)
        for part in ("seats", "occupants", "attendance", "paused", "relieved", "held_up", "scores_at_relief", "result"):
            assert getattr(folded, part) == getattr(self.state, part)
        assert offers(folded) == offers(self.state)


def reason(command, *arguments, **keywords):
    with pytest.raises(Refusal) as raised:
        command(*arguments, **keywords)
    return raised.value.reason


def test_one_allowance_serves_a_whole_turn_and_then_the_bank_is_spent():
    table = Table()
    assert (table.left(0), table.left(1)) == (70, None)
    table.wait(6)
    table.move(0)
    assert (table.left(0), table.bank(0)) == (64, 60)
    table.wait(9)
    table.move(0)
    assert (table.left(0), table.bank(0), table.left(1)) == (65, 55, 70)


def test_a_late_move_that_beats_its_timeout_empties_the_bank_but_no_more():
    table = Table()
    table.wait(500)
    table.move(0)
    table.move(0)
    assert (table.bank(0), table.left(0), table.state.occupants[0].strikes) == (0, 10, 0)


def test_neither_undo_nor_anybodys_optional_action_refills_an_allowance():
    table = Table(undo_allowed=True)
    table.wait(4)
    table.move(0)
    table.control("undo", 0)
    table.move(0, optional=True)
    table.move(1, optional=True)
    assert table.left(0) == 66


def test_a_list_that_changes_keeps_its_deadline():
    table = Table()
    table.move(0)
    table.move(0)
    before = offers(table.state)[1].required
    table.wait(5)
    while offers(table.state)[1].required.decision == before.decision:
        table.play([(1, offers(table.state)[1].optional.decision.options[0])])
    assert offers(table.state)[1].required.id != before.id
    assert table.left(1) == 65


def test_an_early_timeout_does_nothing():
    table = Table()
    table.wait(69.999)
    assert reason(table.control, "expire") == "NOT_DUE"


def test_after_an_expiry_defaults_finish_the_turn_as_one_strike():
    table = Table()
    table.wait(70)
    table.control("expire")
    assert table.left(0) == 0
    table.control("expire")
    assert (table.state.occupants[0].strikes, table.left(0), table.bank(0)) == (1, 10, 0)
    assert reason(table.control, "expire") == "NOT_DUE"


def test_repeated_expiries_hand_the_seat_to_a_bot_until_its_player_reclaims_it():
    table = Table(clock={**CLOCK, "max_strikes": 1})
    table.wait(70)
    table.control("expire")
    assert (table.state.occupants[0].occupancy, table.left(0)) == (match_pb2.OCCUPANCY_TIMED_OUT, 30)

    table.control("reclaim", 0)

    occupant = table.state.occupants[0]
    assert (occupant.occupancy, occupant.strikes, occupant.left_version) == (match_pb2.OCCUPANCY_PLAYER, 0, 2)
    assert table.left(0) == 10


def test_a_resigned_seat_cant_be_reclaimed():
    table = Table()
    table.control("resign", 1)
    assert reason(table.control, "reclaim", 1) == "CONTROL_NOT_APPLICABLE"


@pytest.mark.parametrize("clock", [CLOCK, {"window": "3s"}])
def test_a_lapsed_window_costs_no_bank_and_is_no_strike_with_or_without_a_clock(clock):
    table = Table(clock=clock)
    seat = table.to_window()
    bank = table.bank(seat)
    table.wait(2)
    table.move(seat, optional=True)
    assert table.left(seat) == 1
    table.wait(1)
    table.control("expire")
    assert (table.bank(seat), table.state.occupants[seat].strikes) == (bank, 0)


def test_with_no_clock_only_a_bot_has_a_deadline():
    table = Table(clock={}, bots=[1], bot_pace="2s")
    table.move(0)
    table.move(0)
    assert (table.left(0), table.left(1)) == (None, 32)


def test_a_pause_stops_the_clock_and_an_extension_adds_to_the_bank():
    table = Table()
    table.wait(15)
    table.control("pause")
    table.wait(1000)
    assert (table.left(0), reason(table.control, "expire")) == (None, "NOT_DUE")
    table.control("resume")
    assert table.left(0) == 55
    table.control("extend", 0, duration={"seconds": 20})
    assert (table.left(0), table.bank(0), table.bank(1)) == (75, 75, 60)


def test_an_outage_moves_the_deadline_before_it_can_fire_and_costs_no_bank():
    table = Table()
    table.wait(4 + 100)
    table.control("expire", outage=100)
    assert (table.left(0), table.state.events) == (66, [])
    table.move(0)
    assert table.bank(0) == 60


def test_when_bots_are_told_to_finish_nobody_becomes_a_leaver_by_it():
    table = Table(seats=3)
    table.control("resign", 2)
    table.control("end")
    while table.state.result is None:
        table.wait(30)
        table.control("expire")
    assert table.state.result.end_reason == match_pb2.END_REASON_FINISHED_BY_BOTS
    relieved, resigned = match_pb2.OCCUPANCY_RELIEVED, match_pb2.OCCUPANCY_RESIGNED
    assert [ending.occupancy for ending in table.state.result.endings] == [relieved, relieved, resigned]


def test_an_aborted_match_has_no_winner_deadline_or_decision():
    table = Table()
    table.control("end", abort=True)
    assert (list(table.state.result.winners), table.state.deadline_ms) == ([], 0)
    assert not any(offer.listings for offer in offers(table.state))
    assert reason(table.control, "pause") == "MATCH_FINISHED"


def test_a_seat_cant_make_the_log_grow_for_ever(monkeypatch):
    monkeypatch.setattr(controls, "MAX_CONTROLS", 3)
    table = Table()
    for _ in range(3):
        table.control("preferences", 0, asking="ASKING_NEVER")
    assert reason(table.control, "preferences", 0, asking="ASKING_NEVER") == "TOO_MANY_CONTROLS"
    table.control("resign", 0)


def test_a_seat_that_only_corrected_rules_ask_gets_a_clock(monkeypatch):
    table = Table()
    rules = type(table.state.game)
    released = rules.required
    monkeypatch.setattr(rules, "required", lambda game: [replace(asked, seat=1) for asked in released(game)])
    table.state.offers = None
    table.wait(70)

    table.control("expire")

    assert (table.left(0), table.left(1), table.state.occupants[0].strikes) == (None, 70, 0)
