import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablestream.api.v1 import match_pb2, scoring_pb2
from tablestream.infra.errors import Refusal
from tablestream.scoring.domain.reports import is_rated, read_report
from tablestream.scoring.domain.rows import hall_category
from tablestream.scoring.domain.snapshot import IndexSnapshot, fields_for
from tests.unit.scoring.matches import ABORTED, AI, RELIEVED, RESIGNED, TIMED_OUT, finished, titles, voyage

BACK = match_pb2.OCCUPANCY_PLAYER


@pytest.fixture(autouse=True, scope="module")
def _titles():
    with titles():
        yield


def read(report):
    return read_report(report.SerializeToString())


@pytest.mark.parametrize(
    ("left", "places", "winners"),
    [
        pytest.param({}, [1, 2, 2, 4], [0], id="nobody left"),
        pytest.param({0: (RESIGNED, 5)}, [4, 1, 1, 3], [1, 2], id="resigned"),
        pytest.param({1: (TIMED_OUT, 5)}, [1, 4, 2, 3], [0], id="timed out"),
        pytest.param({0: (RESIGNED, 5), 3: (TIMED_OUT, 9)}, [4, 1, 1, 3], [1, 2], id="later above earlier"),
        pytest.param({0: (TIMED_OUT, 5), 3: (TIMED_OUT, 5)}, [3, 1, 1, 3], [1, 2], id="together"),
        pytest.param({0: (RELIEVED, 5)}, [1, 2, 2, 4], [0], id="relieved is no leaver"),
        pytest.param({0: (BACK, 5)}, [1, 2, 2, 4], [0], id="came back"),
        pytest.param({seat: (RESIGNED, seat + 1) for seat in range(4)}, [4, 3, 2, 1], [], id="all left"),
    ],
)
def test_leavers_rank_last(left, places, winners):
    entry = read(finished("a b c d", [9, 7, 7, 1], left=left))
    assert (entry.places, entry.winners, entry.result.places) == (places, winners, [1, 2, 2, 4])
    assert is_rated(entry)


def test_a_team_keeps_its_shared_place_when_one_of_it_leaves():
    entry = read(voyage("a b", 60, won=True, left={0: (RESIGNED, 3)}))
    assert (entry.places, entry.winners) == ([1, 1], [0, 1])


@pytest.mark.parametrize(
    "report",
    [
        pytest.param(finished("a b", rated=False), id="not flagged"),
        pytest.param(finished("a b", end_reason=ABORTED), id="aborted"),
        pytest.param(finished(["a", "b", AI]), id="an AI seat"),
        pytest.param(finished("a a b"), id="one player twice"),
        pytest.param(finished("a b", seed_chosen=True), id="a chosen seed"),
        pytest.param(finished("a b", fork={}), id="a fork"),
        pytest.param(voyage("a b", 10), id="co-operative"),
    ],
)
def test_such_a_match_is_never_rated(report):
    assert not is_rated(read(report))


def test_a_match_that_bots_finished_at_a_time_limit_is_still_rated():
    left = dict.fromkeys((0, 1), (RELIEVED, 9))
    assert is_rated(read(finished("a b", left=left, end_reason=match_pb2.END_REASON_FINISHED_BY_BOTS)))


@pytest.mark.parametrize(
    ("report", "category"),
    [
        (voyage("a b", 1), "STANDARD"),
        (voyage(["a", AI], 1), "WITH_BOTS"),
        (voyage("a robot", 1), "WITH_BOTS"),
        (voyage("a b", 1, left={1: (RESIGNED, 3)}), "WITH_BOTS"),
        (voyage("a b", 1, left={1: (RELIEVED, 3)}), "WITH_BOTS"),
        (voyage("a b", 1, left={1: (BACK, 3)}), "WITH_BOTS"),
        (voyage("a b", 1, seed_chosen=True), "CHOSEN_SEED"),
        (voyage(["a", AI], 1, seed_chosen=True), "CHOSEN_SEED"),
    ],
)
def test_teams_with_bots_or_a_chosen_seed_are_kept_apart(report, category):
    assert scoring_pb2.HallCategory.Name(hall_category(read(report))) == f"HALL_CATEGORY_{category}"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r: setattr(r, "format_version", 2), "format version 2"),
        (lambda r: setattr(r.match, "id", "a b"), "`match.id`"),
        (lambda r: setattr(r.match, "title", "chess"), "no title 'chess'"),
        (lambda r: setattr(r.match, "tournament_id", "{x}"), "`match.tournament_id`"),
        (lambda r: setattr(r.match.seats[0], "player_id", "a b"), "`match.seats.player_id`"),
        (lambda r: r.match.options.update(rounds="9"), "Option rounds"),
        (lambda r: r.match.seats.pop(), "not 1"),
        (lambda r: r.result.scores.pop(), "`result.scores`"),
        (lambda r: r.result.endings.pop(), "`result.endings`"),
        (lambda r: r.result.places.__setitem__(0, 2**31 - 1), "`result.places`"),
        (lambda r: r.result.winners.append(2), "`result.winners`"),
        (lambda r: r.result.winners.append(0), "`result.winners`"),
        (lambda r: setattr(r.result, "end_reason", 99), "`result.end_reason`"),
        (lambda r: setattr(r.result.endings[0], "occupancy", 99), "`result.endings`"),
        (lambda r: setattr(r.result.end_time, "seconds", 2**60), "`result.end_time`"),
        (lambda r: setattr(r.result, "outcome", "x" * 70_000), "the limit is 65536"),
    ],
)
def test_a_report_that_makes_no_sense_is_refused_with_its_cause(spoil, cause):
    report = finished("a b")
    spoil(report)
    with pytest.raises(Refusal) as raised:
        read(report)
    assert raised.value.reason == "ENTRY_UNREADABLE"
    assert cause in str(raised.value)


_SOUND = [finished("a b c", left={0: (RESIGNED, 2)}).SerializeToString(), voyage("a b", 9).SerializeToString()]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.sampled_from(_SOUND), st.integers(0, 200), st.integers(0, 255))
def test_a_damaged_report_is_either_refused_or_can_be_indexed(sound, at, byte):
    data = bytearray(sound)
    data[at % len(data)] = byte
    try:
        entry = read_report(bytes(data))
    except Refusal as refusal:
        assert refusal.reason == "ENTRY_UNREADABLE"
    else:
        entry.position = entry.first_position = 1
        snapshot = IndexSnapshot(
            dict.fromkeys(fields_for([entry.match.id], [s.player_id for s in entry.match.seats]), b"")
        )
        snapshot.apply(entry)
        assert snapshot.changed_fields()[f"m {entry.match.id}"] == b"1"
