"""The suite can fail: each variant of the third title has one fault, and the test meant for it must say so."""

import dataclasses
import itertools

import pytest
from msgspec.structs import replace

from tablestream.rules import ONLY_OPTION, Asking, Event, Outcome
from tests.conformance import test_moves as moves
from tests.conformance import test_secrets as secrets
from tests.conformance import test_storage as storage
from tests.conformance import test_text as text
from tests.conformance.tour import Tour
from tests.third_title.install import TITLE, values

Lanterns, English = TITLE.game, type(TITLE.text)
FAULTS = []


def caught_by(test, complaint):
    def note(broken):
        change = {"game": broken} if issubclass(broken, Lanterns) else {"text": broken()}
        FAULTS.append(pytest.param(dataclasses.replace(TITLE, **change), test, complaint, id=broken.__name__))
        return broken

    return note


@caught_by(secrets.test_a_redeal_leaves_the_viewers_bytes_unchanged, "sees a secret")
class ViewShowsTheTopCard(Lanterns):
    def view(self, viewer):
        return replace(super().view(viewer), shown=tuple(self.deck[-1:]))


@caught_by(secrets.test_a_redeal_leaves_the_viewers_bytes_unchanged, "sees a secret.*decisions")
class OptionsFollowTheDeck(Lanterns):
    def optional(self, seat):
        return super().optional(seat) if self.deck and self.deck[-1] > 3 else None


@caught_by(secrets.test_a_redeal_changes_what_is_hidden, "No redeal changed anything")
class RedealIsACopy(Lanterns):
    def redeal(self, viewer, rng):
        return self.copy()


@caught_by(secrets.test_imagining_guesses_only_what_a_redeal_draws_afresh, "keeps a secret.*game.bids")
@caught_by(secrets.test_a_redeal_changes_what_is_hidden, "what another seat holds")
class RedealKeepsTheHands(Lanterns):
    def redeal(self, viewer, rng):
        twin = self.copy()
        rng.shuffle(twin.deck)
        return twin


@caught_by(secrets.test_a_move_that_reveals_nothing_looks_the_same_after_a_redeal, "learns a secret")
class StakeFollowsTheHand(Lanterns):
    def act(self, seat, action):
        doubled = isinstance(action, values.SetStake) and 6 in self.hands[seat]
        return super().act(seat, values.SetStake(2 * action.points) if doubled else action)


@caught_by(secrets.test_a_move_that_reveals_nothing_looks_the_same_after_a_redeal, "learns a secret")
class SkipsWhoeverHasNoChoice(Lanterns):
    def required(self):
        decisions = super().required()
        return [d for d in decisions if len(d.options) > 2] or decisions


@caught_by(secrets.test_a_game_imagined_from_a_seats_knowledge_gives_it_the_same_view_and_options, "imagines wrongly")
class ImaginesNoStake(Lanterns):
    @classmethod
    def imagine(cls, knowledge, rng):
        return super().imagine(replace(knowledge, view=replace(knowledge.view, stake=0)), rng)


@caught_by(secrets.test_a_reshuffle_shows_nothing_and_is_in_the_log, "more than its events")
class ReshufflesOffTheRecord(Lanterns):
    def reshuffle(self):
        super().reshuffle()
        return []


@caught_by(storage.test_copies_are_equal_and_independent, "changed the original")
class CopySharesTheHands(Lanterns):
    def copy(self):
        twin = super().copy()
        twin.hands = list(self.hands)
        return twin


@caught_by(storage.test_folding_the_log_gives_the_live_state_at_every_version, r"differ\. game\.deck")
class CutsTheDeckOutsideApply(Lanterns):
    def act(self, seat, action):
        self.deck.reverse()
        return super().act(seat, action)


@caught_by(storage.test_folding_the_log_gives_the_live_state_at_every_version, r"differ\. game\.scores")
class ApplyReadsTheAgenda(Lanterns):
    def apply(self, event):
        super().apply(event)
        self.scores[0] += self.agenda == [values.Bidding()]


@caught_by(storage.test_folding_the_log_gives_the_live_state_at_every_version, "drew a random number")
class ApplyShuffles(Lanterns):
    def apply(self, event):
        super().apply(event)
        self.deck = self.chance.shuffled("deck", self.deck)


@caught_by(storage.test_the_same_seed_and_moves_give_the_same_events, "other than `chance`")
class DealsFromAGlobal(Lanterns):
    games = itertools.count()

    def start(self):
        self.chance.positions["deck"] = next(self.games)
        return super().start()


@caught_by(moves.test_every_listed_option_is_accepted, "not in list")
class OffersACardNotHeld(Lanterns):
    def _choices(self, seat):
        return sorted({*self.hands[seat], 6})


@caught_by(moves.test_nothing_else_is_accepted_and_a_refusal_changes_nothing, "yet it was accepted")
class LetsAnyoneLead(Lanterns):
    def play(self, seat, action):
        return self.act(seat, action) if isinstance(action, values.NameGoal) else super().play(seat, action)


@caught_by(moves.test_decisions_are_well_formed, "offered twice")
class OffersEqualCardsTwice(Lanterns):
    def _choices(self, seat):
        return self.hands[seat]


@caught_by(moves.test_decisions_are_well_formed, "default is no option")
class DefaultsPastTheEnd(Lanterns):
    def _window(self, seat):
        return replace(super()._window(seat), default=1)


@caught_by(moves.test_defaults_alone_end_the_game, "still going")
class DefaultDoesNothing(Lanterns):
    def act(self, seat, action):
        return [] if action == values.SetStake(1) else super().act(seat, action)


@caught_by(moves.test_every_game_keeps_its_invariants_and_ends_with_a_sound_outcome, "Cards were lost")
class LosesDiscards(Lanterns):
    def _discard(self, seat, card):
        self.hands[seat].remove(card)


@caught_by(moves.test_every_game_keeps_its_invariants_and_ends_with_a_sound_outcome, "assert")
class FirstSeatAlwaysWins(Lanterns):
    def outcome(self):
        return Outcome(tuple(self.scores), (0,))


@caught_by(moves.test_an_optional_action_that_leaves_the_questions_standing_refills_no_clock, "began a new turn")
class SwapsRefillTheClock(Lanterns):
    @property
    def turn(self):
        return super().turn * 4 - len(self.prices)


@caught_by(moves.test_a_change_of_asking_leaves_the_open_decisions_alone, "follow `asking`")
class WindowsCloseWithNoMove(Lanterns):
    def required(self):
        decisions = super().required()
        return [d for d in decisions if not d.window or self.asking[d.seat] != Asking.NEVER] or decisions


@caught_by(moves.test_the_games_reach_every_kind_of_action_question_and_event, "never reaches.*round_snuffed")
class NeverOpensAWindow(Lanterns):
    def _wants_window(self, seat):
        return False


@caught_by(text.test_every_question_has_a_prompt_and_every_option_its_own_label, "share a label")
class LabelsByKind(English):
    def label(self, action):
        return type(action).__name__


@caught_by(text.test_every_view_is_rendered_within_100_columns, "too wide")
class RendersOneLine(English):
    def render(self, view, names):
        return [" ".join(super().render(view, names))]


@caught_by(text.test_every_position_fits_a_phone_and_a_chat_message_whole, "too wide")
class IsNotNarrow(English):
    render_narrow = English.render


@caught_by(text.test_every_position_fits_a_phone_and_a_chat_message_whole, "too long")
class SaysTooMuch(English):
    def render(self, view, names):
        return super().render(view, names) * 30


@pytest.mark.parametrize(("broken", "test", "complaint"), FAULTS)
def test_the_suite_catches(broken, test, complaint):
    with pytest.raises((AssertionError, ValueError), match=complaint):
        test(Tour(broken))


def test_the_suite_catches_a_secret_event_that_hides_nothing(monkeypatch):
    monkeypatch.setattr(values.BidPlaced, "redact", lambda self, viewer: self)
    with pytest.raises(AssertionError, match="hides nothing"):
        secrets.test_each_kind_of_secret_event_hides_something_from_spectators(Tour(TITLE))


def test_the_suite_catches_an_auto_answer_that_follows_a_hand():
    class AnswersWithASix(Lanterns):
        def auto_answer(self, decision, wanted):
            return decision.options[0] if wanted and 6 in self.hands[decision.seat] else None

    traits = dataclasses.replace(TITLE.traits, auto_answers=(ONLY_OPTION,))
    tour = Tour(dataclasses.replace(TITLE, game=AnswersWithASix, traits=traits))
    with pytest.raises(AssertionError, match="learns a secret from the auto-answer"):
        secrets.test_whether_and_how_a_question_is_auto_answered_shows_no_secret(tour)


def test_a_window_may_depend_on_a_hand_only_if_the_title_declares_that_leak(monkeypatch):
    # With the reveal unmarked, the move that opens a window is compared, and who is asked shows who holds a 1.
    class OpenBids(Lanterns):
        def redeal(self, viewer, rng):
            twin = self.copy()
            for seat in self.seats:
                if seat != viewer and twin.deck:
                    twin.hands[seat][0], twin.deck[0] = twin.deck[0], twin.hands[seat][0]
            return twin

    monkeypatch.setattr(values.BidsRevealed, "reveals", Event.reveals)
    declared = dataclasses.replace(TITLE, game=OpenBids)
    undeclared = dataclasses.replace(declared, traits=dataclasses.replace(TITLE.traits, leaks=frozenset()))
    secrets.test_a_move_that_reveals_nothing_looks_the_same_after_a_redeal(Tour(declared))
    with pytest.raises(AssertionError, match="learns a secret"):
        secrets.test_a_move_that_reveals_nothing_looks_the_same_after_a_redeal(Tour(undeclared))
