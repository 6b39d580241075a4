import pytest

from tablestream.ai import selfplay
from tablestream.ai.levels import RandomBot
from tablestream.ai.selfplay import BadPlay, play_game
from tablestream.rules import SeededChance, redact
from tests.third_title.install import TITLE, values

SETUP = TITLE.traits.setup(3)


class Watcher(RandomBot):
    """Plays as a random bot does, and keeps all that it was given."""

    def __init__(self):
        self.given = []

    def choose(self, decisions, recall, rng):
        self.given.append((decisions, recall()))
        return super().choose(decisions, recall, rng)


def test_a_bot_is_given_what_its_seat_was_shown_and_no_more():
    bots = [Watcher() for _ in range(3)]
    played = play_game(TITLE, SETUP, bots, "s")
    game, log = TITLE.new_game(SETUP, SeededChance(played.seed))
    for seat, action in played.moves:
        decisions, knowledge = bots[seat].given.pop(0)
        assert decisions == game.decisions(seat)
        assert (knowledge.seat, knowledge.view) == (seat, game.view(seat))
        assert list(knowledge.events) == [redact(event, seat) for event in log] != log
        assert knowledge.awaited == tuple(decision.seat for decision in game.required())
        log += game.play(seat, action)
    assert game.over
    assert log == played.events


def test_the_short_cut_for_random_bots_changes_no_game():
    for seed in "abcde":
        quick = play_game(TITLE, SETUP, [RandomBot(TITLE)] * 3, seed)
        assert quick.moves == play_game(TITLE, SETUP, [Watcher() for _ in range(3)], seed).moves


def test_a_bot_may_take_an_optional_action():
    class Swapper:
        def choose(self, decisions, recall, rng):
            return decisions[-1].options[0]

    played = play_game(TITLE, SETUP, [Swapper()] * 3, "s")
    assert [type(action) for _, action in played.moves[:4]] == [values.Swap] * 3 + [values.NameGoal]


def test_a_bot_that_breaks_the_rules_is_stopped():
    class Cheat:
        def choose(self, decisions, recall, rng):
            return values.SetStake(99)

    with pytest.raises(BadPlay, match=r"seat 0 chose SetStake\(points=99\)"):
        play_game(TITLE, SETUP, [Cheat()] * 3, "s")


def test_a_game_that_does_not_end_is_stopped(monkeypatch):
    monkeypatch.setattr(selfplay, "MAX_DECISIONS", 5)
    with pytest.raises(BadPlay, match="hadn't ended after 5 decisions"):
        play_game(TITLE, SETUP, [RandomBot(TITLE)] * 3, "s")
