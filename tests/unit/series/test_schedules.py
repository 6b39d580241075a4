import pytest

from tablestream.api.v1.tournament_pb2 import Tournament
from tablestream.tournaments.series.domain import openings, plan
from tablestream.tournaments.series.domain.schedule import first_after
from tests.unit.series.office import Office, at, play
from tests.unit.tournaments.hall import refused, stage

ALL_PLAY_ALL = stage("heats", 1, 2, simultaneous=True, round_robin=True)
TUESDAYS = {"schedule": "30 19 * * TUE", "time_zone": "europe/berlin"}


@pytest.mark.parametrize(
    ("schedule", "after", "expected"),
    [
        ("30 19 * * TUE", "2031-03-25T18:30Z", "2031-04-01T17:30Z"),
        ("30 19 * * TUE", "2031-10-21T17:30Z", "2031-10-28T18:30Z"),
        ("30 2 * * *", "2031-03-29T12:00Z", "2031-03-30T01:00Z"),  # The clocks skip 2:30.
        ("30 2 * * *", "2031-10-25T12:00Z", "2031-10-26T00:30Z"),  # They show it twice.
        ("30 2 * * *", "2031-10-26T00:30Z", "2031-10-27T01:30Z"),
        ("30 2 * * *", "2031-10-26T01:10Z", "2031-10-27T01:30Z"),
        ("0 19 * * FRI#2", "2031-01-01T00:00Z", "2031-01-10T18:00Z"),
    ],
)
def test_a_schedule_follows_the_clocks_of_its_zone(schedule, after, expected):
    assert first_after(schedule, "Europe/Berlin", at(after)) == at(expected)


def test_an_event_is_made_ahead_but_never_before_the_last_has_reached_its_start():
    office = Office(**TUESDAYS, recurring={"lead_time": f"{30 * 86400}s", "check_in_period": "900s"})
    assert office.wait_until("2031-03-04T18:29Z") == [at("2031-03-04T18:30Z")]
    assert openings.wake_time(office.state, office.now, running=False) == at("2031-03-04T18:30Z")
    assert office.wait_until("2031-03-04T18:30Z")[1:] == [at("2031-03-11T18:30Z")]
    made = openings.tournament_request(office.state, office.state.openings[1], 0, office.now).tournament
    assert (made.name, made.time_zone) == ("Club: season 1, event 2", "Europe/Berlin")
    assert made.check_in_time.ToMilliseconds() == at("2031-03-11T18:15Z")


def test_events_that_an_outage_missed_are_passed_over_unless_only_just():
    office = Office(**TUESDAYS, recurring={"lead_time": "3600s"})
    assert office.wait_until("2031-06-01T00:00Z") == []
    assert office.wait_until("2031-06-10T17:40Z") == [office.now]


def test_a_season_has_so_many_events_or_ends_early_and_keeps_its_rules():
    office = Office(recurring={"season_length": 2})
    for new_season in (False, False, False, True):
        office.start_next(new_season=new_season)
    office.edit("recurring.best_results", recurring={"best_results": 1})
    seasons = [(len(each.openings), each.plan.recurring.best_results) for each in office.state.seasons]
    assert seasons == [(2, 0), (1, 0), (1, 1)]
    assert len({each.tournament_ids[0] for each in office.state.openings}) == 4


def test_a_league_waits_for_its_last_season_but_passes_over_a_start_that_lacks_players():
    office = Office(1, schedule="0 12 1 * *", league={})
    assert office.wait_until("2031-03-01T12:00Z") == []
    office.join(2, 3)
    assert office.wait_until("2031-03-20T00:00Z") == []
    office.next_season()
    assert len(office.wait_until("2031-06-05T00:00Z")) == 1
    play(office.halls[0])
    assert office.wait_until("2031-06-06T00:00Z")[1:] == [office.now]
    assert openings.next_start(office.state) == at("2031-07-01T12:00Z")


def test_nothing_is_opened_beyond_the_organisers_limit_or_after_the_end():
    office = Office(**TUESDAYS)
    office.room = 0
    assert office.wait_until("2031-03-02T00:00Z") == []
    assert "too many unfinished" in str(refused(office.start_next))
    office.room = 1
    office.do(plan.end)
    assert office.wait_until("2031-03-03T00:00Z") == []
    assert refused(office.start_next).reason == "SERIES_ENDED"


@pytest.mark.parametrize(
    ("hours", "more", "kind"),
    [(11, {}, None), (12, {}, "cancel"), (12, {"round": 1}, "finish"), (12, {"paused": True}, None)],
)
def test_a_tournament_that_long_waits_for_players_is_ended(hours, more, kind):
    waiting = Tournament(obstacle="Too few.", next_round_time={"seconds": 1000}, **more)
    act = openings.giving_up(waiting, 1_000_000 + hours * 3_600_000)
    assert (act and act.WhichOneof("kind")) == kind


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"schedule": "weekly"}, "schedule"),
        ({"schedule": "* * * * *"}, "schedule"),
        ({"schedule": "0 25 * * *"}, "schedule"),
        ({"schedule": "0 0 31 2 *"}, "schedule"),
        ({"time_zone": "../etc"}, "time_zone"),
        ({"template": {"check_in_required": True}}, "template.check_in_required"),
        ({"template": {"max_entrants": 1001}}, "max_entrants"),
        ({"recurring": {"points": [1, 2]}}, "recurring.points"),
        ({"recurring": {"attendance_points": "NaN"}}, "recurring.attendance_points"),
        ({"recurring": {"best_results": 11}}, "recurring.best_results"),
        ({"league": {"division_size": 4, "promoted": 3}}, "league.promoted"),
        ({"league": {"division_size": 50}, "template": {"format": {"stages": [ALL_PLAY_ALL]}}}, "league.division_size"),
        ({"league": {}, "template": {"title": "lotr"}}, "league"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(given, field):
    assert refused(Office, **given).metadata["field"] == field


def test_an_edit_takes_only_the_listed_fields_and_keeps_the_kind_and_title():
    office = Office(league={"division_size": 8, "promoted": 0}, preset="heats")
    assert Office(league={}).state.plan.template.format.stages[0].round_robin
    assert not office.state.plan.template.format.stages[0].simultaneous
    slow = {"format": {"clock": {"allowance": "86400s"}}}
    office.edit("league.promoted", "template.format.clock", name="Other", template=slow)
    edited = office.state.plan
    assert (edited.name, edited.league.promoted, edited.template.format.stages[0].simultaneous) == ("Club", 2, True)
    assert refused(office.edit, "recurring").metadata["field"] == "edit.fields"
    assert refused(office.edit, "template.title", template={"title": "lotr"}).metadata["field"] == "template.title"
