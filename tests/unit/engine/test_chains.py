"""Auto-answers and requests of several actions: the versions that one command makes."""

from itertools import pairwise
from random import Random

import pytest
from google.protobuf.json_format import ParseDict

from tablestream.api.envelope.v1.envelope_pb2 import ActRequest, Update
from tablestream.api.store.v1.match_log_pb2 import MatchRecord
from tablestream.api.v1.match_pb2 import MatchInfo
from tablestream.engine.application.live import news_of
from tablestream.engine.domain import auto_answers, chains, commands, endings
from tablestream.engine.domain.app_events import app_events
from tablestream.engine.domain.decisions import offers
from tablestream.engine.domain.records import LogEntry
from tablestream.engine.domain.state import MatchState
from tablestream.engine.exports.offline import OfflineMatch
from tablestream.engine.exports.verification import Falsified, verify
from tablestream.engine.streaming.updates import UpdateOptions, Updates
from tablestream.infra.auth.callers import Caller, Role
from tablestream.infra.errors import Refusal
from tablestream.rules import ONLY_OPTION, Asking
from tablestream.rules.registry import load_title
from tablestream.titles.elgrande import actions, questions
from tablestream.titles.elgrande.board import CASTILLO

ELGRANDE, LOTR = load_title("elgrande"), load_title("lotr")
DAY = {"allowance": "86400s"}
INSIDE, STOP = actions.PlaceCaballero(CASTILLO), actions.StopPlacing()


class Table(OfflineMatch):
    def __init__(self, title=ELGRANDE, seats=2, **info):
        people = [{"player_id": f"p{seat}", "app_id": "app"} for seat in range(seats)]
        info = ParseDict({"id": "m", "seats": people, "rules_version": title.rules_version, **info}, MatchInfo())
        auto_answers.offer(title, info)
        self.title = title
        super().__init__(title, info, bytes(32), 1_000_000)

    @property
    def asked(self):
        return self.state.game.required()[0]

    def send(self, request, caller):
        """Return the versions that a command makes."""
        self.now += 1000
        pending = self.pending()
        commands.check_choice(request, caller, self.title.traits)
        pending.receipt = commands.receipt_for(request, caller)
        commands.decide(request, caller, None, pending)
        chain = chains.finish_all(pending)
        self.entries += [LogEntry(b"", MatchRecord.FromString(each.serialised)) for each in chain]
        self.state = chain[-1].state
        return chain

    def act(self, *moves, **fields):
        seat, encoded = self.asked.seat, [self.title.wire.actions.encode(move) for move in moves]
        request = ActRequest(decision_id=offers(self.state)[seat].required.id, actions=encoded, **fields)
        return self.send(request, Caller(Role.PLAYER, f"p{seat}"))

    def control(self, seat, kind, **body):
        caller = Caller(Role.SERVICE, "") if seat is None else Caller(Role.PLAYER, f"p{seat}")
        return self.send(ActRequest(control={kind: body}), caller)

    def until(self, question):
        while not isinstance(self.asked.question, question):
            self.act(self.asked.options[0])
        return self.asked.seat

    def to_placement(self):
        """Take the King's card, with which five caballeros may be placed."""
        seat = self.until(questions.WhichActionCard)
        self.act(self.asked.options[-1])
        return seat

    def finish(self):
        rng = Random(1)
        while self.state.result is None:
            yield self.act(rng.choice(self.asked.options))

    def folded(self):
        state = MatchState.before(self.state.encoding, self.entries[0].record)
        for entry in self.entries:
            state.fold(entry.record)
        return state


def refused(command, *arguments, **keywords):
    with pytest.raises(Refusal) as raised:
        command(*arguments, **keywords)
    return raised.value


def shown(state, seat):
    return Update.FromString(Updates(state).build(UpdateOptions(seat)))


@pytest.mark.parametrize(
    ("info", "offered", "on"),
    [
        ({"clock": {"allowance": "3600s"}}, ["only_option", "full_intake"], ["only_option"]),
        ({"clock": {"allowance": "3599s", "bank": "86400s"}}, ["only_option", "full_intake"], []),
        ({}, ["only_option", "full_intake"], []),
        ({"clock": DAY, "rules_version": 1}, [], []),
    ],
)
def test_only_a_slow_clock_under_the_newest_rules_starts_with_an_auto_answer(info, offered, on):
    table = Table(**info)
    assert table.state.info.auto_answers == offered
    assert [seat.auto_answers for seat in shown(table.state, None).seats] == [on, on]


def test_a_preference_changes_only_what_it_names():
    table = Table(LOTR, clock=DAY)
    status = shown(table.state, None).seats[0]
    assert (status.asking, status.asking_setting) == (Asking.BEFORE_HARM, Asking.WHEN_IT_MATTERS)
    table.control(0, "preferences", asking="ASKING_NEVER")
    assert table.state.occupants[0].auto_answers == ("only_option",)
    table.control(0, "preferences", auto_answers={"only_option": False})
    assert [(each.asking, each.auto_answers) for each in table.folded().occupants] == [
        (Asking.NEVER, ()),
        (Asking.WHEN_IT_MATTERS, ("only_option",)),
    ]
    assert "only only_option" in str(refused(table.control, 0, "preferences", auto_answers={"full_intake": True}))
    assert "ASKING_NEVER" in str(refused(table.control, 0, "preferences"))
    assert "`auto_answers`" in str(refused(table.control, 0, "preferences"))


def test_rules_of_version_1_store_nothing_that_the_first_release_would_misread():
    table = Table(LOTR, rules_version=1)
    table.control(0, "preferences", asking="ASKING_WHEN_IT_MATTERS")
    entry = table.entries[-1].record.entry
    assert entry.control.preferences.asking == entry.match_events[0].preferences_changed.asking == Asking.BEFORE_HARM
    assert "must be empty" in str(refused(table.control, 0, "preferences", auto_answers={"only_option": True}))


@pytest.mark.parametrize("title", [ELGRANDE, LOTR], ids=lambda title: title.id)
def test_nobody_is_told_of_a_question_that_is_answered_for_them_and_the_log_verifies(title):
    table, automatic = Table(title, 3, clock=DAY, undo_allowed=True), 0
    for seat in range(3):
        table.control(seat, "preferences", auto_answers=dict.fromkeys(table.state.info.auto_answers, True))
    turns = {each.seat for each in table.state.game.required()}
    for chain in table.finish():
        for passing, answer in pairwise(chain):
            seat, automatic = answer.command.seat, automatic + 1
            update = shown(passing.state, seat)
            assert not any(each.required for each in update.decisions)
            assert seat not in [each.seat for each in update.awaited]
            assert not news_of(passing.state).awaited >> seat & 1
            assert not [event for event in app_events(passing) if event.type.startswith("turn.")]
            assert shown(answer.state, None).auto_answered_seat == seat
        for event in app_events(chain[-1]):
            if event.type in ("turn.started", "turn.ended"):
                turns ^= {event.seats[0]}
        assert turns == {each.seat for each in shown(table.state, None).awaited}
    export, folded = table.export(), table.folded()
    assert sum(entry.actor.automatic for entry in export.entries) == automatic > 5
    assert (folded.seats, folded.attendance) == (table.state.seats, table.state.attendance)
    assert [(ending.decisions.missed, ending.leaver) for ending in export.result.endings] == [(0, False)] * 3
    verify(title, export)

    next(e for e in reversed(export.entries) if e.action and not e.actor.automatic).actor.automatic = True
    with pytest.raises(Falsified, match="auto-answers"):
        verify(title, export)


@pytest.fixture
def answering(monkeypatch):
    """Gives El Grande another rule for auto-answers."""
    return lambda rule: monkeypatch.setattr(ELGRANDE.game, "auto_answer", lambda game, decision, wanted: rule(decision))


def test_a_chain_ends_at_its_limit_with_an_ordinary_question(answering):
    answering(lambda decision: decision.options[0])
    table = Table(clock=DAY)
    chain = table.act(table.asked.options[0])
    assert len(chain) == 1 + chains.MAX_AUTO_ANSWERS
    assert shown(table.state, table.asked.seat).decisions[0].required


def test_auto_answers_within_a_list_count_towards_the_limit(answering):
    table = Table(clock=DAY)
    table.until(questions.WhichActionCard)
    answering(lambda decision: decision.options[0])
    chain = table.act(table.asked.options[-1], actions.DeclineSpecialAction())
    assert len(chain) == 2 + chains.MAX_AUTO_ANSWERS


def test_an_auto_answer_is_no_sign_of_its_player(answering):
    answering(lambda decision: decision.options[0])
    table = Table()
    first = table.asked.seat
    table.now += 5000
    table.control(first, "preferences", auto_answers={ONLY_OPTION.name: True})
    table.act(table.asked.options[0])
    for state in (table.state, table.folded()):
        assert (state.attendance.own[first], state.attendance.missed[first]) == (0, 0)
        assert state.attendance.silent_ms[first] == 6000
        assert endings.may_be_called_off(state)


@pytest.mark.parametrize("obstacle", ["a pause", "an AI"])
def test_nothing_is_answered_during(obstacle):
    table = Table()
    seat = table.until(questions.HowManyToCourt)
    table.control(None, "pause") if obstacle == "a pause" else table.control(seat, "resign")
    assert len(table.control(seat, "preferences", auto_answers={"full_intake": True})) == 1
    if obstacle == "a pause":
        assert table.control(None, "resume")[1].state.auto_answered == seat


def test_an_undo_takes_back_a_move_together_with_the_auto_answer_that_followed_it(answering):
    answering(lambda decision: STOP if decision.question == questions.WhereToPlace(4, False) else None)
    table = Table(clock=DAY, undo_allowed=True)
    seat = table.to_placement()
    before = table.state
    assert [each.command.action for each in table.act(INSIDE)] == [INSIDE, STOP]
    assert table.folded().undo.version == before.version

    assert len(table.control(seat, "undo")) == 1

    assert table.state.game.view(seat) == table.folded().game.view(seat) == before.game.view(seat)
    table.control(None, "end", abort=True)
    verify(table.title, table.export())


def test_several_actions_are_stored_as_if_sent_one_by_one_and_the_last_has_the_receipt():
    whole, piecemeal = Table(undo_allowed=True), Table(undo_allowed=True)
    seat, _ = whole.to_placement(), piecemeal.to_placement()
    moves = [INSIDE, whole.asked.options[0], INSIDE, STOP]
    chain = whole.act(*moves, request_id="once")
    for move in moves:
        piecemeal.act(move)

    assert [bool(each.receipt.key) for each in chain] == [False, False, False, True]
    assert [bool(shown(each.state, seat).decisions) for each in chain] == [False, False, False, True]
    assert whole.state.game.view(seat) == piecemeal.state.game.view(seat)
    assert whole.folded().attendance.own == piecemeal.state.attendance.own
    assert offers(whole.folded()) == offers(piecemeal.state)


def test_a_list_with_an_illegal_action_changes_nothing():
    table = Table()
    seat = table.to_placement()
    before = table.state.game.view(seat)
    refusal = refused(table.act, INSIDE, INSIDE, actions.PlaceCaballero(table.state.game.table.king))
    assert (refusal.reason, int(refusal.metadata["index"])) == ("ILLEGAL_ACTION", 2)
    assert table.state.game.view(seat) == before


@pytest.mark.parametrize("unreadable", [b"", b"\xff"])
def test_an_unreadable_action_is_refused_like_any_that_isnt_offered(unreadable):
    table = Table()
    seat = table.to_placement()

    def send(*moves):
        encoded = [*map(ELGRANDE.wire.actions.encode, moves), unreadable]
        request = ActRequest(decision_id=offers(table.state)[seat].required.id, actions=encoded)
        refusal = refused(table.send, request, Caller(Role.PLAYER, f"p{seat}"))
        return refusal.reason, int(refusal.metadata["index"])

    assert send(INSIDE) == ("ILLEGAL_ACTION", 1)
    assert send(STOP, actions.DeclineSpecialAction()) == ("ACTIONS_INTERRUPTED", 2)


def test_a_list_stops_at_a_veto_whether_or_not_the_rest_is_legal():
    table, rng = Table(seats=5), Random(0)
    while not isinstance(table.asked.question, questions.WhetherToVeto):
        before, move = table.state, rng.choice(table.asked.options)
        table.act(move)
    table.act(actions.AllowStep())
    legal, table.state = table.asked.options[0], before
    refusals = [refused(table.act, move, then) for then in (legal, actions.PlayPowerCard(1))]
    assert {(each.reason, int(each.metadata["index"])) for each in refusals} == {("ACTIONS_INTERRUPTED", 1)}


def test_a_list_stops_where_something_hidden_is_shown(monkeypatch):
    table = Table()
    table.to_placement()
    monkeypatch.setattr("tablestream.titles.elgrande.events.CaballeroPlaced.reveals", True)
    assert refused(table.act, INSIDE, INSIDE).reason == "ACTIONS_INTERRUPTED"


def test_a_list_may_name_an_auto_answer_or_leave_it_out(answering):
    answering(lambda decision: STOP if STOP in decision.options else None)
    for middle in ([STOP], []):
        table = Table(clock=DAY)
        table.until(questions.WhichActionCard)
        chain = table.act(table.asked.options[-1], *middle, actions.DeclineSpecialAction())
        assert [each.state.auto_answered is None for each in chain] == [True, bool(middle), True]


def test_lists_have_limits():
    table = Table()
    table.to_placement()
    assert "at most 16" in str(refused(table.act, *[INSIDE] * 17))
    assert "option_index" in str(refused(table.act, INSIDE, option_index=0))
    fellowship = Table(LOTR)
    assert "what another seat holds" in str(refused(fellowship.act, *fellowship.asked.options[:1] * 2))
