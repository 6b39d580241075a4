import pytest

from tablestream.api.envelope.v1.envelope_pb2 import Update
from tablestream.tournaments.transport.overview import is_live, table_overview, usual_version
from tablestream.tournaments.transport.table_probe import Sighting
from tests.unit.tournaments.hall import Hall, stage

DAY = 86_400


def started(entrants=8, allowance=60):
    form = {"clock": {"allowance": f"{allowance}s"}, "round_time_limit": f"{100 * allowance}s"}
    (hall := Hall(entrants, stage("swiss", 2), form=form)).start()
    return hall


def look(hall, *, silent=0, version=30, usual=30, connected=None, status="RUNNING", number=1, **first_seat):
    """The first seat is awaited, and nobody has moved for `silent` seconds."""
    seats = [{"occupancy": "OCCUPANCY_PLAYER"} | (first_seat if seat == 0 else {}) for seat in range(4)]
    update = Update(version=version, awaited=[{"seat": 0}], seats=seats, status=f"MATCH_STATUS_{status}")
    update.time.FromMilliseconds(hall.now - int(silent * 1000))
    played = hall.state.latest
    return table_overview(hall.state, played, played.tables[number - 1], Sighting(update, connected), usual, hall.now)


def absent(table):
    return [number for number, seat in enumerate(table.seats) if seat.absent]


def test_on_a_live_clock_whoever_isnt_connected_is_absent():
    assert is_live((hall := started()).state)
    assert absent(look(hall, connected={0, 1, 3})) == [2]


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ({"silent": 1.9 * DAY}, []),
        ({"silent": 2.1 * DAY}, [0]),
        ({"silent": 2.1 * DAY, "status": "PAUSED"}, []),
        ({"silent": 0.4 * DAY, "strikes": 1}, []),
        ({"silent": 0.6 * DAY, "strikes": 1}, [0]),
        ({"occupancy": "OCCUPANCY_TIMED_OUT"}, [0]),
        ({"silent": 3 * DAY, "occupancy": "OCCUPANCY_BOT"}, []),
    ],
)
def test_on_a_slow_clock_only_a_long_silence_or_a_lost_seat_counts(seen, expected):
    assert not is_live((hall := started(allowance=DAY)).state)
    assert absent(look(hall, **seen)) == expected


def test_a_table_is_slow_when_far_behind_or_near_its_limit_but_not_in_a_pause():
    hall = started()
    usual = usual_version([Sighting(Update(version=version)) for version in (14, 30, 31)] + [None])
    assert [look(hall, version=version, usual=usual).slow for version in (14, 15)] == [True, False]
    assert not look(hall, version=1, usual=8).slow
    hall.wait(5500)
    assert look(hall).slow
    hall.act(pause={})
    hall.wait(1000)
    assert not look(hall).slow
    assert look(hall).deadline.ToMilliseconds() == hall.now + 500_000


def test_the_last_fifth_of_the_tables_are_slow():
    hall = started(20)
    for number in range(1, 5):
        assert not look(hall, number=5).slow
        hall.finish_table(number, [4, 3, 2, 1])
    assert look(hall, number=5).slow


def test_nothing_tells_how_far_a_sealed_match_has_come():
    (hall := Hall(8, stage("duplicate"), title="lotr")).start()
    shown = look(hall, version=3, usual=90, connected={0, 1, 2})
    assert (shown.version, shown.slow, shown.seats[0].awaited, absent(shown)) == (0, False, False, [3])
