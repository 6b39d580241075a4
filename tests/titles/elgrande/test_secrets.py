from random import Random

from tablestream.rules import Knowledge, redact
from tablestream.titles.elgrande.actions import (
    PlaceCaballero,
    PlayPowerCard,
    SetDisk,
    TakeBackPowerCard,
    UseSpecialAction,
    UseSpecialActionFirst,
)
from tablestream.titles.elgrande.cards import Card
from tablestream.titles.elgrande.events import DiskSet, StackShuffled
from tests.titles.elgrande.position import ARAGON, CASTILLO, SEVILLE, Position, special


def shown(at, viewer):
    decisions = [] if viewer is None else at.game.decisions(viewer)
    return at.game.view(viewer), decisions, at.asked, [redact(event, viewer) for event in at.events]


def guesses(game, viewer):
    rng = Random(0)
    return [game.redeal(viewer, rng).table for _ in range(80)]


def dialled(region):
    return special(Card.DIAL_AND_LOSE_ALL, {ARAGON: (1, 1, 1, 1), SEVILLE: (1, 1, 1, 1)}).play(
        UseSpecialAction(), SetDisk(region)
    )


def took_back(value):
    """Seat 0 has played 1, 3 and 13, and takes one back."""
    at = Position(2, start_player="0").skip_to_round(2).play(PlayPowerCard(3)).skip_to_round(3).lead()
    return at.take(Card.TAKE_BACK_POWER_CARD).play(UseSpecialActionFirst(), TakeBackPowerCard(value))


def test_a_disk_shows_to_others_only_as_set():
    one, other = dialled(ARAGON), dialled(SEVILLE)
    assert all(shown(one, viewer) == shown(other, viewer) for viewer in (0, 2, 3, None))
    assert redact(one.events[-1], 2) == DiskSet(1, None)
    assert [player.disk_set for player in one.game.view(None).players] == [False, True, False, False]
    assert one.game.view(1).own.disk == ARAGON


def test_one_disk_changes_nobody_elses_decision():
    at = special(Card.DIAL_AND_SCORE).play(UseSpecialAction())
    before = at.game.required()
    assert at.play(SetDisk(ARAGON), seat=2).game.required() == (*before[:2], before[3])


def test_a_redeal_draws_anothers_disk_from_their_legal_regions_and_keeps_ones_own():
    game = dialled(ARAGON).game
    assert {table.disks[1] for table in guesses(game, 0)} == {ARAGON, SEVILLE}
    assert {table.disks[1] for table in guesses(game, 1)} == {ARAGON}


def test_only_its_owner_learns_which_power_card_was_taken_back():
    one, other = took_back(1), took_back(13)
    assert all(shown(one, viewer) == shown(other, viewer) for viewer in (1, None))
    assert one.game.view(0).own != other.game.view(0).own
    player = other.game.view(1).players[0]
    assert (player.power_card, player.power_cards_held, player.power_cards_spent) == (13, 11, 2)


def test_a_redeal_takes_back_any_card_that_was_spent_at_the_time():
    at = took_back(1).skip_to_round(4).play(PlayPowerCard(9), PlayPowerCard(7))
    assert {table.spent(0) for table in guesses(at.game, 1)} == {(3, 7, 13), (1, 7, 13), (1, 3, 7)}
    assert {table.spent(0) for table in guesses(at.game, 0)} == {(3, 7, 13)}


def test_playing_a_value_again_settles_which_card_was_taken_back():
    at = took_back(3).skip_to_round(4).play(PlayPowerCard(9), PlayPowerCard(3))
    assert {table.spent(0) for table in guesses(at.game, 1)} == {(1, 3, 13)}


def test_a_redeal_keeps_no_trace_of_the_true_secrets():
    one, other = took_back(1).game, took_back(13).game
    other.reshuffle()
    assert one.table.stacks != other.table.stacks
    assert guesses(one, 1) == guesses(other, 1)


def test_nobody_sees_the_order_of_a_stack_and_a_redeal_may_put_any_unseen_card_on_top():
    at = Position()
    assert {redact(event, 0).cards for event in at.of(StackShuffled)} == {()}
    assert {table.stacks[4][0] for table in guesses(at.game, 0)} == set(at.table.stacks[4])


def test_no_view_lists_the_castillo_but_a_bot_can_count_it():
    at = Position(start_player="0").lead().take(Card.KING).play(PlaceCaballero(CASTILLO), PlaceCaballero(CASTILLO))
    view, _, asked, events = shown(at, 1)
    assert CASTILLO not in [region.region for region in view.regions]
    knowledge = Knowledge(at.game.setup, 1, view, events, tuple(asked), at.game.asking)
    assert at.game.imagine(knowledge, Random(0)).table.caballeros[CASTILLO] == (2, 0, 0, 0)
