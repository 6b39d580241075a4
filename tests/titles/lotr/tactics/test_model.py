"""The outlook agrees with the rules, and holds no secret."""

from math import exp
from random import Random

import pytest

from tablestream.rules import Asking, FastChance
from tablestream.rules.tactics import Skill
from tablestream.titles.lotr import actions as ac
from tablestream.titles.lotr import events as ev
from tablestream.titles.lotr import questions as qu
from tablestream.titles.lotr.boards import BOARDS
from tablestream.titles.lotr.challenges import TERMS
from tablestream.titles.lotr.pieces import Card, Challenge, Payer
from tablestream.titles.lotr.tactics import effects, network
from tablestream.titles.lotr.tactics.observation import observe
from tablestream.titles.lotr.tactics.weights import LANES, SCALE
from tablestream.titles.lotr.title import TITLE
from tests.titles.lotr.scene import FRODO, SAM, facing, playing
from tests.titles.lotr.tactics.bots import TACTICS

EVENTS = [event for board in BOARDS.values() for event in board.events if event is not Challenge.RING_IS_MINE]


def decisions_of(seats, seed, *, erratic=0.0, asking=Asking.WHEN_IT_MATTERS, options=None, people=()):
    """Yield a game and an awaited seat's decisions at each move. A share of the moves are anything legal at all."""
    rng = Random(seed)
    game, _ = TITLE.new_game(TITLE.traits.setup(seats, options), FastChance(Random(seed)))
    game.asking, game.people = (asking,) * seats, people
    while not game.over:
        seat = rng.choice(game.required()).seat
        decisions = game.decisions(seat)
        yield game, decisions
        if rng.random() < erratic:
            seat = rng.choice([seat for seat in range(seats) if game.decisions(seat)])
            offered = [option for decision in game.decisions(seat) for option in decision.options]
            game.play(seat, rng.choice([each for each in offered if not isinstance(each, ac.DiscardCard)] or offered))
        else:
            game.play(seat, TACTICS.greedy(game, decisions, rng))


@pytest.mark.parametrize("event", EVENTS, ids=lambda event: event.name)
def test_an_unpaid_event_costs_in_the_outlook_what_it_costs_by_the_rules(event):
    held = {FRODO: [Card.GREY_HIDE] * 3, SAM: [Card.GREY_TRAVEL] * 3}
    position = {"seats": 2, "hands": held, "shields": {FRODO: 4, SAM: 4}, "tokens": {}}
    scene = facing(event, **position, asking=Asking.BEFORE_HARM)
    expected = observe(scene.game, FRODO)
    if TERMS[event].payer is Payer.NOBODY:
        effects.try_condition(expected)
    else:
        expected.event_due = False
        for seat in (FRODO, SAM) if TERMS[event].payer is Payer.EACH_PLAYER else (FRODO,):
            effects.settle(expected, event, seat, met=False)

    if event is Challenge.STONE_IN_THE_WELL:
        assert expected.event_due
        expected.events_passed += 1
        effects.try_condition(expected)
    while not scene.happened(ev.ScenarioEnded) and scene.asked[0][1] != qu.NextTile():
        scene.time_out()
    discarded = [sum(pledge.seat == seat for pledge in scene.happened(ev.CardPledged)) for seat in (FRODO, SAM)]
    assert (scene.sauron, scene.shields, discarded) == (expected.sauron, expected.shields, expected.debts)
    assert [scene.rollers.count(seat) for seat in (FRODO, SAM)] == expected.rolls


@pytest.mark.parametrize(
    ("place", "line"), [(place, line) for place, board in BOARDS.items() for line in board.lines], ids=repr
)
def test_a_line_gives_in_the_outlook_what_it_gives_by_the_rules(place, line):
    for start in range(len(BOARDS[place].lines[line]) - 2):
        scene = playing(place, hands={FRODO: [Card.ARAGORN]}, markers={line: start}, positions={FRODO: 2})
        scene.table.big_shields = (2, 2, 1, 1, 3, 3)
        expected = observe(scene.game, FRODO)
        expected.play(Card.ARAGORN, line)
        if not expected.finished():
            scene.do(FRODO, ac.PlayCard(Card.ARAGORN, line))
            assert len(scene.rollers) == expected.rolls[FRODO]
            expected.rolls[FRODO] = 0
            assert observe(scene.game, FRODO) == expected


def test_packed_rows_add_up_lane_by_lane():
    rng = Random(1)
    rows = [[rng.randint(-60, 60) for _ in range(LANES)] for _ in range(80)]
    packed = sum(weight << 16 * place for row in rows for place, weight in enumerate(reversed(row)))
    lanes = [sum(lane) / SCALE for lane in zip(*rows, strict=True)]
    log_odds = lanes[0] + (sum(map(abs, lanes[1 : LANES // 2])) - sum(map(abs, lanes[LANES // 2 :]))) / 4
    assert network.chance(packed) == pytest.approx(1 / (1 + exp(-log_odds)))


@pytest.mark.parametrize("seats", [2, 4])
def test_greedy_chooses_alike_whatever_was_guessed(seats):
    rng = Random(0)
    for game, decisions in decisions_of(seats, seed=1):
        guess = game.redeal(decisions[0].seat, rng)
        assert observe(guess, decisions[0].seat) == observe(game, decisions[0].seat)
        assert TACTICS.greedy(guess, decisions, rng) == TACTICS.greedy(game, decisions, rng)


@pytest.mark.parametrize("asking", list(Asking))
@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_among_erratic_partners_every_answer_is_legal_and_none_a_discard(seats, asking):
    rng, rules = Random(0), ("standard", "strict")[(seats + asking) % 2]
    table = {"options": {"sauron": "15", "preparations": "on", "rules": rules}, "people": (0, 1)[: asking % 3]}
    for game, decisions in decisions_of(seats, seed=seats + asking, erratic=0.2, asking=asking, **table):
        legal = {option for each in decisions for option in each.options if not isinstance(option, ac.DiscardCard)}
        assert {TACTICS.greedy(game, decisions, rng), *TACTICS.candidates(game, decisions, rng)} <= legal
        assert TACTICS.amateur(game, decisions, rng, Skill.BEGINNER) in legal
        assert 0 <= TACTICS.evaluate(game, decisions[0].seat) <= 1


def test_a_greedy_team_wins_most_easy_games():
    wins = 0
    for seed in range(20):
        *_, (game, _) = decisions_of(4, seed, options={"sauron": "15"})
        wins += bool(game.outcome().winners)
        assert (TACTICS.evaluate(game, FRODO) > 0.5) == bool(game.outcome().winners)
    assert wins >= 14
