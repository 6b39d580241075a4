"""What leaving, time limits and repeated wins do to ratings."""

import copy
from collections import defaultdict

import pytest

from benchmarks.cheats import CHEATS, compare, feed
from tablestream.api.store.v1.scoring_pb2 import SkillChange, TitleCareer
from tablestream.api.v1 import match_pb2
from tablestream.rules.registry import load_title
from tablestream.scoring.domain import careers, leads, rating_changes, ratings
from tablestream.scoring.domain.replay import RatingReplay
from tablestream.scoring.domain.reports import read_report
from tests.unit.scoring.matches import RELIEVED, RESIGNED, finished, titles

DAY = 86_400


@pytest.fixture(autouse=True, scope="module")
def _titles():
    with titles():
        yield


class Field:
    def __init__(self):
        self.careers = defaultdict(TitleCareer)

    def play(self, players, *scores, day=0, **details):
        """Return how each seat's `mu` and `value` move, or None if the match isn't rated."""
        entry = read_report(finished(players, list(scores), **details).SerializeToString())
        entry.result.end_time.seconds = day * DAY
        parts = [self.careers[player] for player in players.split()]
        changes = rating_changes.decide(entry, parts)
        rating_changes.apply(entry, changes, parts)
        moves = [
            (c.after.mu - c.before.mu, ratings.hundredths(c.after) - ratings.hundredths(c.before)) for c in changes
        ]
        return moves or None

    def mu(self, player):
        return careers.skill_of(self.careers[player]).mu


def test_two_who_resign_at_once_are_never_rated():
    field = Field()
    for _ in range(10):
        assert field.play("a b", left={0: (RESIGNED, 2), 1: (RESIGNED, 3)}, own=[0, 1]) is None


def test_when_everybody_leaves_nobody_gains():
    moves = Field().play("a b c", left={seat: (RESIGNED, 50 + seat) for seat in range(3)}, own=[20] * 3)
    assert moves[1:] == [(0, 0), (0, 0)]
    assert max(moves[0]) < 0


def test_a_leaver_loses_at_least_what_coming_last_costs_and_the_others_gain_as_if_they_had():
    *stayed, (mu, value) = Field().play("a b c", 5, 3, 9, left={2: (RESIGNED, 50)}, own=[20] * 3)
    *played, (last_mu, last_value) = Field().play("a b c", 5, 3, 1, own=[20] * 3)
    assert (stayed, mu) == (played, last_mu)
    assert value < last_value


def test_nobody_gains_by_beating_one_who_had_hardly_begun():
    field = Field()
    winner, leaver = field.play("a b", left={1: (RESIGNED, 9)}, own=[20, 4])
    assert (winner, field.careers["a"]) == ((0, 0), TitleCareer())
    assert max(leaver) < 0
    assert Field().play("a b c", left={2: (RESIGNED, 9)}, own=[20, 20, 4])[:2] == Field().play("a b")


def test_resigning_beside_one_who_never_came_costs_as_much_as_losing():
    left = {1: (RESIGNED, 50), 2: (RESIGNED, 2)}
    assert Field().play("a b c", left=left, own=[20, 20, 0])[1][0] == Field().play("a b")[1][0]


@pytest.mark.parametrize(("own", "rated"), [(9, False), (10, True)])
def test_a_table_that_was_mostly_left_to_the_ai_isnt_rated(own, rated):
    limit = {"left": dict.fromkeys((0, 1), (RELIEVED, 9)), "end_reason": match_pb2.END_REASON_FINISHED_BY_BOTS}
    assert bool(Field().play("a b", own=[own, own], **limit)) is rated


def test_each_win_over_the_same_opponent_has_four_fifths_of_the_last_ones_weight():
    field = Field()
    for wins in range(12):
        skills = [careers.skill_of(field.careers[player]) for player in "ab"]
        full = ratings.rate(skills, [1, 2])[0].mu - skills[0].mu
        assert field.play("a b")[0][0] == pytest.approx(full * 0.8**wins)


def test_feeding_wins_soon_stops_paying():
    values = feed(100, feeders=1)
    assert values[-1] - values[19] < 0.2
    assert values[-1] < feed(10, feeders=10)[-1]


def test_a_lead_fades_and_taking_turns_to_win_gains_nothing():
    field = Field()
    for _ in range(4):
        field.play("a b")
    assert leads.lead_over(field.careers["a"], "b", 60 * DAY) == 1
    turns = Field()
    for _ in range(20):
        turns.play("a b")
        turns.play("b a")
    assert turns.mu("a") < 25 < turns.mu("b") < 26  # The later win weighs a little more, as in any rating.
    assert not turns.careers["a"].leads and not turns.careers["b"].leads


def test_a_great_lead_isnt_crowded_out_by_small_ones():
    field = Field()
    for _ in range(5):
        field.play("a b")
    for number in range(3 * leads.MAX_LEADS):
        field.play(f"a n{number}")
        assert len(field.careers["a"].leads) <= leads.MAX_LEADS
    assert leads.lead_over(field.careers["a"], "b", 0) == pytest.approx(2)  # Each twenty others take one off.


def test_old_leads_dont_hide_new_feeders():
    field = Field()
    for number in range(2 * (leads.MAX_LEADS - 1)):
        field.play(f"a decoy{number // 2}")
    for number in range(20):
        field.play(f"a {'xy'[number % 2]}")
    assert min(leads.lead_over(field.careers["a"], feeder, 0) for feeder in "xy") > leads.REPORTED_FROM


def test_recomputing_rates_the_first_releases_matches_by_its_rules():
    def ledger(games):
        skills, entries = defaultdict(ratings.starting_skill), []
        for players, details in games:
            entry = read_report(finished(players, **details).SerializeToString())
            before = [skills[player] for player in players.split()]
            after = ratings.rate_as_first_release(before, entry.places)
            entry.skill_changes.extend(SkillChange(before=b, after=a) for b, a in zip(before, after, strict=True))
            skills.update(zip(players.split(), after, strict=True))
            entries.append(entry)
        return entries, skills

    both_left = {"left": {0: (RESIGNED, 2), 1: (RESIGNED, 3)}}
    honest = [("a b", {})] * 10 + [("a b", both_left), ("a b c", {"scores": [5, 5, 1]})]
    entries, _ = ledger([("cheat a", {}), *honest])
    annulled = copy.deepcopy(entries[0])
    annulled.result.end_reason = match_pb2.END_REASON_ABORTED
    replay = RatingReplay("lanterns", {annulled.match.id: annulled})
    for entry in entries:
        replay.take(entry)
    assert {player: replay.career(player).skill for player in "abc"} == ledger(honest)[1]


def test_no_cheat_does_better_than_playing_though_the_ai_wins_for_them_on_the_board():
    gains = compare(load_title("elgrande"), "random", deals=4, strategies=CHEATS)
    playing = gains.pop("playing")
    assert gains["reclaiming late"].board_wins > playing.board_wins
    for name, gain in gains.items():
        assert gain.wins <= playing.wins, name
        assert (gain.points < playing.points, gain.mu < playing.mu, gain.value < playing.value) == (True,) * 3, name
    for name in ("never moving", "reclaiming late", "stalling to the limit"):
        assert (gains[name].wins, gains[name].points) == (0, 0)
