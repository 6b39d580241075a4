"""The table options `rules=strict` and `veto=off`, and the questions that a seat may have answered for it."""

from random import Random

import pytest

from tablestream.ai.levels import LEVELS, make_bot
from tablestream.ai.selfplay import play_game
from tablestream.rules import FastChance, Setup, redact
from tablestream.titles.elgrande import actions as do
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import CaballerosMoved, DisksShown, RoundBegan
from tablestream.titles.elgrande.game import TRAITS, ElGrande
from tablestream.titles.elgrande.questions import WhereToPlace, WhichActionCard, WhichToRecall
from tablestream.titles.elgrande.text import prompt
from tablestream.titles.elgrande.title import TITLE
from tests.titles.elgrande.position import ARAGON, BASQUE, CASTILLO, SEVILLE, Position

BOTH = ("only_option", "full_intake")


def strict(board=None, **layout):
    return Position(start_player="0", rules="strict").arrange(board, **layout)


def with_power_card_four(at):
    return at.play(*map(do.PlayPowerCard, (4, 3, 2, 1)))


def test_a_strict_intake_is_taken_whole_with_no_question():
    at = with_power_card_four(strict())
    assert (at.table.courts[0], at.decision.question) == (11, WhichActionCard())


def test_making_up_a_strict_shortfall_stays_a_choice():
    at = with_power_card_four(strict({ARAGON: (3, 0, 0, 0)}, provinces=[1, 9, 9, 9]))
    assert (at.table.provinces[0], at.decision.question) == (0, WhichToRecall(3))
    assert at.default == do.StopRecalling()


@pytest.mark.parametrize(("court", "placed"), [(7, 5), (2, 2)])
def test_a_strict_placement_is_the_stacks_number_as_far_as_the_court_has_them(court, placed):
    at = strict(courts=[court] * 4).lead().take(Card.KING)
    assert f"must place {placed}" in prompt(at.decision.question)
    while isinstance(at.decision.question, WhereToPlace):
        assert do.StopPlacing() not in at.decision.options
        at.play(at.default)
    assert at[BASQUE][0] == placed
    assert at.default == do.DeclineSpecialAction()


def test_a_strict_placement_is_still_owed_after_the_special_action():
    at = strict().lead().take(Card.KING).play(do.UseSpecialActionFirst(), do.MoveKing(SEVILLE))
    assert at.decision.question == WhereToPlace(5, False, compulsory=True)


def test_special_actions_keep_their_up_to_under_strict_rules():
    at = strict().lead().take(Card.TAKE_TWO).play(do.UseSpecialActionFirst())
    assert at.offered(do.TakeCaballeros, "count") == [2, 1, 0]
    at = strict().lead().take(Card.PLACE_TWO).play(*[do.PlaceCaballero(BASQUE)] * 2)
    assert do.EndSpecialAction() in at.decision.options


def test_with_an_empty_court_the_order_decides_whether_two_taken_must_be_placed():
    kept = strict(courts=[0] * 4).lead().take(Card.TAKE_TWO)
    assert "court is empty" in prompt(kept.decision.question)
    kept.play(do.StopPlacing(), do.UseSpecialAction(), do.TakeCaballeros(2))
    assert (kept.table.courts[0], kept.table.actor) == (2, 1)
    placed = strict(courts=[0] * 4).lead().take(Card.TAKE_TWO).play(do.UseSpecialActionFirst(), do.TakeCaballeros(2))
    assert placed.decision.question == WhereToPlace(2, False, compulsory=True)


def test_everybody_dials_at_a_strict_general_scoring_and_only_those_inside_move():
    at = strict().skip_to_round(3).arrange({CASTILLO: (0, 2, 0, 0)})
    at.defaults_until(lambda: len(at.asked) > 1)
    assert at.asked == [0, 1, 2, 3]
    assert len({(decision.question, decision.options) for decision in at.game.required()}) == 1
    assert not any(at.game.auto_answer(decision, BOTH) for decision in at.game.required())
    at.play(do.SetDisk(ARAGON))
    assert len({at.game.redeal(1, Random(seed)).table.disks[0] for seed in range(9)}) > 1
    at.play(*[do.SetDisk(SEVILLE)] * 3)
    assert len(at.of(DisksShown)[0].disks) == 4
    assert at.of(CaballerosMoved) == [CaballerosMoved(1, CASTILLO, SEVILLE, 2)]


def test_without_vetoes_stack_two_just_lasts_the_game_and_nobody_imagines_one():
    at = Position(veto="off")
    knowledge = at.game.knowledge(0, [redact(event, 0) for event in at.events])
    assert sorted(ElGrande.imagine(knowledge, Random(0)).table.stacks[2]) == sorted(at.table.stacks[2])
    at.skip_to_round(9).game.reshuffle()
    offered = [event.offer[1] for event in at.defaults_until(lambda: at.game.over).of(RoundBegan)]
    assert (len(offered), Card.VETO in offered, at.table.stacks[2]) == (9, False, ())


def test_a_setup_that_names_neither_option_plays_as_their_defaults():
    bots = [make_bot("random", TITLE)] * 3
    bare = Setup(3, {"length": "full", "start_player": "random"})
    assert play_game(TITLE, bare, bots, "s").events == play_game(TITLE, TRAITS.setup(3), bots, "s").events


@pytest.mark.parametrize("level", LEVELS)
def test_every_level_plays_both_options(level):
    setup = TRAITS.setup(3, {"rules": "strict", "veto": "off", "length": "short"})
    game = play_game(TITLE, setup, [make_bot(level, TITLE, effort=0.01)] * 3, "options").game
    game.check()
    assert game.over


def test_the_full_intake_is_answered_only_for_a_seat_that_wants_it_and_a_shortfall_is_still_asked():
    at = with_power_card_four(Position(start_player="0").arrange({ARAGON: (3, 0, 0, 0)}, provinces=[3, 9, 9, 9]))
    assert at.game.auto_answer(at.decision, ["only_option"]) is None
    assert at.game.auto_answer(at.decision, ["full_intake"]) == do.TakeCaballeros(3)
    assert at.game.auto_answer(at.play(do.TakeCaballeros(3)).decision, BOTH) is None


def test_a_lone_power_card_is_played_for_a_seat_that_wants_it():
    at = Position(5, start_player="0").play(*map(do.PlayPowerCard, (1, 2, 3)))
    at.table.hands[4] = (1, 2, 3, 4, 5)
    at.game.play(3, do.PlayPowerCard(4))
    assert at.game.auto_answer(at.decision, ["only_option"]) == do.PlayPowerCard(5)
    assert at.game.auto_answer(at.decision, ["full_intake"]) is None


def test_an_auto_answer_is_the_same_whatever_the_secrets_are():
    rng, answered = Random(1), 0
    for _ in range(10):
        game = ElGrande(TRAITS.setup(5), FastChance(rng))
        game.start()
        while not game.over:
            decision = game.required()[0]
            answer, twin = game.auto_answer(decision, BOTH), game.redeal(None, rng)
            assert twin.auto_answer(twin.required()[0], BOTH) == answer
            answered += answer is not None
            game.act(decision.seat, rng.choice(decision.options))
    assert answered
