"""The reasons that hints and reviews give: there is one for every move, it is true, and it rests on no secret."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from tablestream.ai.advice import advise
from tablestream.rules import Question, SeededChance
from tablestream.rules.chance import seed_from_text
from tablestream.rules.registry import load_title
from tablestream.titles.elgrande import questions as elgrande_questions
from tablestream.titles.elgrande.board import Area
from tablestream.titles.elgrande.events import AreaScored
from tablestream.titles.elgrande.rules.scoring import area_score
from tablestream.titles.elgrande.text.phrases import area
from tablestream.titles.lotr import events as lotr_events
from tablestream.titles.lotr import questions as lotr_questions

ELGRANDE, LOTR = load_title("elgrande"), load_title("lotr")
AREAS = {area(each): each for each in Area}
GAMES = {
    ELGRANDE: [(5, {}), (4, {"rules": "strict"}), (3, {}), (2, {})],
    LOTR: [(5, {"preparations": "on"}), (4, {"rules": "strict"}), (2, {"sauron": "10"}), (3, {}), (2, {}), (4, {})],
}


@cache
def moments(title):
    """Return positions with a move and its reason: mostly `greedy`'s, and often any, as a review may name."""
    found = []
    for number, (seats, options) in enumerate(GAMES[title]):
        game, _ = title.new_game(title.traits.setup(seats, options), SeededChance(seed_from_text(f"why{number}")))
        rng = Random(number)
        while required := game.required():
            seat = required[0].seat
            decisions, before = game.decisions(seat), game.copy()
            best, other = title.tactics.greedy(game, decisions, rng), rng.choice(rng.choice(decisions).options)
            found += [(before, decisions, move, title.tactics.reason(game, decisions, move)) for move in {best: 0, other: 0}]
            game.act(seat, best if rng.random() < 0.85 else rng.choice(decisions[0].options))
    return found


@pytest.mark.parametrize(
    ("title", "questions", "never_required"),
    [(ELGRANDE, elgrande_questions, set()), (LOTR, lotr_questions, {"AnyTime", "BeforeElimination"})],
    ids=["elgrande", "lotr"],
)
def test_every_move_for_every_kind_of_question_gets_one_sentence(title, questions, never_required):
    kinds = {kind.__name__ for kind in Question.__subclasses__() if kind.__module__ == questions.__name__}
    assert {type(decisions[0].question).__name__ for _, decisions, _, _ in moments(title)} >= kinds - never_required
    sentence = re.compile(r"[A-Z]([^.{}]|\{\d\})+\.")
    assert [(move, said) for _, _, move, said in moments(title) if not sentence.fullmatch(said) or "None" in said] == []
    assert len({said for *_, said in moments(title)}) > 400


@pytest.mark.parametrize("title", [ELGRANDE, LOTR], ids=lambda title: title.id)
def test_a_reason_is_the_same_however_the_secrets_are_guessed(title):
    rng, seen = Random(1), Counter()
    for game, decisions, move, said in moments(title):
        kind = type(move), re.sub(r"\d|[A-Z]\w+", "", said)[:30]
        seen[kind] += 1
        if seen[kind] <= 10:
            assert title.tactics.reason(game.redeal(decisions[0].seat, rng), decisions, move) == said


def after(game, seat, move):
    later = game.copy()
    return later, later.act(seat, move)


def test_what_el_grandes_reasons_claim_comes_true():
    checked = Counter()
    for game, decisions, move, said in moments(ELGRANDE):
        seat = decisions[0].seat
        later, happened = after(game, seat, move)
        if game.table.vetoes or later.table.turn != game.table.turn or "this turn" in said:
            continue
        if found := re.fullmatch(r"It takes the lead in (.+), which pays (\d+)\.", said):
            were, are = (each.table.caballeros[AREAS[found[1]]] for each in (game, later))
            rivals = game.table.opponents(seat)
            assert were[seat] <= max(were[rival] for rival in rivals)
            assert are[seat] > max(are[rival] for rival in rivals)
            assert area_score(later.table, AREAS[found[1]]).points[seat] == int(found[2])
        elif found := re.fullmatch(r"It \w+ what (.+) would pay (?:you|\{(\d)\}) from (\d+) to (\d+)\.", said):
            pays = [area_score(each.table, AREAS[found[1]]).points[int(found[2] or seat)] for each in (game, later)]
            assert pays == [int(found[3]), int(found[4])]
        elif found := re.match(r"It scores you (\d+)", said):
            assert sum(event.points[seat] for event in happened if isinstance(event, AreaScored)) == int(found[1])
        elif found := re.match(r"It gives you (\d+) caballeros? in court", said):
            assert later.table.courts[seat] == int(found[1])
        checked[said[:9]] += bool(found)
    assert sum(count >= 5 for count in checked.values()) == 5


def test_what_the_lord_of_the_rings_reasons_claim_comes_true():
    checked = Counter()
    for game, decisions, move, said in moments(LOTR):
        seat = decisions[0].seat
        later, happened = after(game, seat, move)
        while later.agenda and any(type(frame).__name__ == "Advance" for frame in later.agenda):  # A roll on the way.
            asked = later.required()[0]
            happened += later.act(asked.seat, asked.options[asked.default])
        if not later.table.players[seat].alive:
            continue
        moved = [event.space for event in happened if isinstance(event, lotr_events.MarkerMoved)]
        if found := re.match(r"It wins you a (\w+) token", said):
            token = found[1].upper()
            assert token not in [held.name for held in game.table.players[seat].tokens]
            assert token in [event.token.name for event in happened if isinstance(event, lotr_events.TokenGained)]
        elif found := re.match(r"It moves the \w+ line to space (\d+)", said):
            assert moved[-1] == int(found[1])
        elif found := re.match(r"It brings you to (\d+) shield", said):
            assert later.table.players[seat].shields == int(found[1])
        elif found := re.match(r"It leaves you (\d+) steps? from Sauron", said):
            assert later.table.sauron - later.table.players[seat].position == int(found[1])
        checked[said[:9]] += bool(found)
    assert sum(count >= 5 for count in checked.values()) == 4


def test_a_hint_has_a_reason_unless_the_tactics_were_written_before_there_were_any():
    class Released:
        def greedy(self, game, decisions, rng):
            return decisions[0].options[-1]

    game, history = ELGRANDE.new_game(ELGRANDE.traits.setup(2), SeededChance(bytes(32)))
    decisions = game.required()
    known = game.knowledge(decisions[0].seat, history)
    assert advise(ELGRANDE, known, decisions, Random(1))[1].endswith(".")
    assert advise(replace(ELGRANDE, tactics=Released()), known, decisions, Random(1)) == (decisions[0].options[-1], "")
    assert advise(replace(ELGRANDE, tactics=None), known, decisions, Random(1))[1] == ""
