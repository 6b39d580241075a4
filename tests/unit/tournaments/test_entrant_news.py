from tablestream.tournaments.domain.views import summary
from tablestream.tournaments.transport.entrant_news import Snapshot
from tests.unit.tournaments.hall import Hall, stage


def woken_by(hall, change):
    before = Snapshot(summary(hall.state), hall.state)
    change()
    after = Snapshot(summary(hall.state), hall.state)
    return after.players_touched_since(before) if after.headline == before.headline else "all"


def test_a_change_wakes_only_those_to_whom_it_is_news():
    hall = Hall(99, stage("swiss", 2))
    assert woken_by(hall, lambda: hall.sign_up(100)) == {"p100"}
    assert woken_by(hall, hall.start) == "all"
    assert woken_by(hall, lambda: hall.finish_table(7, [4, 3, 2, 1])) == {f"p{each}" for each in hall.tables()[6]}
    assert woken_by(hall, lambda: hall.act(penalise={"entrant_id": 5, "points": 1})) == {"p5"}
    assert woken_by(hall, lambda: hall.act(announce={"text": "Lunch"})) == "all"
