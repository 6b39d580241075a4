"""Who sits with whom."""

import random
from dataclasses import replace
from itertools import combinations

import pytest

from tablestream.matchmaking.queue.pairing import Policy, Waiter, pair

POLICY = Policy(window=2, growth=0.5, bot_wait=30)


def waiter(name, rating=25, since=0, sizes=(2,), **more):
    return Waiter(name, rating, since, sizes, **more)


def tables(waiters, now=0):
    return [("".join(sorted(m.id for m in group.members)), group.seat_count) for group in pair(waiters, now, POLICY)]


def test_close_ratings_sit_together_whatever_their_order_of_arrival():
    assert tables([waiter("a", 10), waiter("b", 30), waiter("c", 11), waiter("d", 31)]) == [("ac", 2), ("bd", 2)]


def test_the_window_widens_with_waiting():
    far_apart = [waiter("a", 20), waiter("b", 27)]
    assert tables(far_apart, now=9.9) == []
    assert tables(far_apart, now=10) == [("ab", 2)]


def test_a_long_wait_reaches_a_newcomer():
    assert tables([waiter("a", 5, since=0), waiter("b", 40, since=100)], now=100) == [("ab", 2)]


def test_the_longest_waiting_chooses_first_and_takes_the_nearest():
    waiters = [waiter("a", 25, since=0), waiter("b", 26, since=1), waiter("c", 26.1, since=2)]
    assert tables(waiters, now=2) == [("ab", 2)]


def test_the_window_bounds_the_whole_table_not_the_distance_from_its_first_ticket():
    assert tables([waiter(name, rating, sizes=(3,)) for name, rating in zip("abc", (25, 23, 27), strict=True)]) == []


def test_equals_are_seated_in_their_order_of_arrival():
    assert tables([waiter(name, since=place) for place, name in enumerate("edcba")], now=5) == [("de", 2), ("bc", 2)]


def test_the_largest_table_that_all_accept_is_chosen():
    assert tables([waiter("a", sizes=(2, 3, 4)), waiter("b", sizes=(2, 3)), waiter("c", sizes=(3, 4))]) == [("abc", 3)]


def test_a_crowd_that_wants_another_size_hides_nobody():
    crowd = [waiter(f"x{n}", 20 + n / 100, since=99, sizes=(5,), players=3) for n in range(200)]
    assert tables([waiter("a", 19), *crowd, waiter("b", 23)], now=100) == [("ab", 2)]


def test_parties_are_never_split_and_a_nearer_single_doesnt_block_them():
    waiters = [waiter("a", 25, sizes=(4,), players=2), waiter("b", 25, sizes=(4,))]
    assert tables([*waiters, waiter("c", 26, sizes=(4,), players=2)]) == [("ac", 4)]


def test_a_party_that_fills_a_table_needs_nobody():
    assert tables([waiter("a", sizes=(3,), players=3)]) == [("a", 3)]


def test_ais_come_only_after_the_wait_and_only_to_those_who_allow_them():
    waiters = [waiter(name, sizes=(4, 5), allow_bots=name != "c") for name in "abc"]
    assert tables(waiters, now=29) == []
    assert tables(waiters, now=30) == [("ab", 4)]


def test_people_are_preferred_to_ais():
    assert tables([waiter("a", sizes=(2, 5), allow_bots=True), waiter("b")], now=100) == [("ab", 2)]


@pytest.mark.parametrize("seed", range(20))
def test_any_queue_is_seated_within_every_tickets_terms_whatever_its_order(seed):
    rng, waiters = random.Random(seed), []
    for number in range(200):
        players = rng.choice([1, 1, 1, 2, 3])
        sizes = tuple(rng.sample(range(max(2, players), 6), rng.randint(1, 3)))
        waiters.append(Waiter(str(number), rng.gauss(25, 8), rng.uniform(0, 40), sizes, players, rng.random() < 0.3))
    groups = pair(waiters, 40, POLICY)
    seated = [member for group in groups for member in group.members]
    assert len(seated) == len(set(seated)) > 100
    for group in groups:
        ratings, waited = [m.rating for m in group.members], 40 - min(m.since for m in group.members)
        assert max(ratings) - min(ratings) <= 2 + 0.5 * waited
        assert all(group.seat_count in member.seat_counts for member in group.members)
        assert group.players <= group.seat_count
        assert group.players == group.seat_count or (waited >= 30 and all(m.allow_bots for m in group.members))
    assert pair(rng.sample(waiters, len(waiters)), 40, POLICY) == groups


def apart(waiters, *pairs):
    return [replace(w, avoids=frozenset(p.replace(w.id, "") for p in pairs if w.id in p)) for w in waiters]


def test_a_ticket_passes_over_a_nearer_one_that_it_avoids():
    assert tables(apart([waiter("a", 25), waiter("b", 25), waiter("c", 26)], "ab")) == [("ac", 2)]
    assert tables(apart([waiter(name, allow_bots=True) for name in "ab"], "ab"), now=30) == [("a", 2), ("b", 2)]


@pytest.mark.parametrize("seed", range(20))
def test_a_table_is_formed_whenever_blocks_leave_one_possible_and_never_with_a_blocked_pair(seed):
    rng, names = random.Random(seed), "abcdefg"
    for _ in range(20):
        pairs = {"".join(each) for each in rng.sample(list(combinations(names, 2)), 8)}
        possible = {"".join(t) for t in combinations(names, 4) if pairs.isdisjoint(map("".join, combinations(t, 2)))}
        formed = {name for name, _ in tables(apart([waiter(name, sizes=(4,)) for name in names], *pairs))}
        assert formed <= possible
        assert bool(formed) == bool(possible)
