import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.tournaments.domain import acts, editing, progress, views
from tablestream.tournaments.domain.pairing import seat_round
from tablestream.tournaments.scheduler.outbound_calls import match_request
from tests.unit.tournaments.hall import START, Hall, at, player, refused, stage

YEAR = 365 * 86_400


def test_a_postponed_round_starts_at_its_new_time_and_not_before():
    hall = Hall(4, stage("swiss", 2), round_start_times=[at(60)])
    hall.edit(roundStartTimes=[at(600)])
    assert progress.wake_time(hall.state, hall.now) == START + 600_000
    hall.wait(599)
    assert hall.state.round_number == 0
    hall.wait(1)
    assert hall.state.round_number == 1


@pytest.mark.parametrize("first", [[], [at(60)]])
def test_the_time_of_a_round_that_has_started_is_ignored(first):
    hall = Hall(4, stage("swiss", 2), round_start_times=first)
    hall.wait(3600)
    hall.act(start_round={"round": 1})
    hall.edit(round_start_times=[at(-YEAR), at(7200)])
    assert [time.ToJsonString() for time in hall.state.setup.round_start_times] == [*(first or [at(3600)]), at(7200)]
    hall.play_round()
    assert progress.next_round_time(hall.state) == START + 7200_000


def test_a_time_that_has_passed_blocks_no_other_edit():
    hall = Hall(0, stage("swiss", 2), round_start_times=[at(60)], check_in_time=at(30))
    hall.wait(3600)
    hall.edit(name="Late Cup", round_start_times=[at(60), at(5 * YEAR)])
    assert hall.state.setup.name == "Late Cup"
    assert "past" in str(refused(hall.edit, round_start_times=[at(61)]))


def test_the_record_has_only_what_changed():
    hall = Hall(0, stage("swiss", 2))
    whole = MessageToDict(hall.state.setup.format, preserving_proto_field_name=True)
    hall.edit(name="Cup", format=whole)
    assert hall.state.acts == []
    hall.edit(name="Cup", time_zone="europe/berlin", description=" a\r\n\r\nb ", format=whole | {"round_break": "9s"})
    expected = {"description": "a\n\nb", "time_zone": "Europe/Berlin", "format": {"round_break": "9s"}}
    fields = ["description", "time_zone", "format.round_break"]
    assert hall.state.acts[0].edit == ParseDict({"tournament": expected, "fields": fields}, pb.OrganiserAct.Edit())
    hall.edit("description")
    assert (hall.state.setup.description, hall.state.setup.time_zone) == ("", "Europe/Berlin")


@pytest.mark.parametrize(
    ("fields", "values", "named"),
    [
        (["title"], {}, "'title'"),
        (["format.clock.bank"], {}, "'format.clock.bank'"),
        (["name"], {}, "name"),
        (["format.stages"], {}, "format.stages"),
        ([], {}, "act.edit.fields"),
        ([], {"time_zone": "../etc/passwd"}, "time_zone"),
        ([], {"description": "a\n" * 1001}, "2000"),
        ([], {"description": "a\x07"}, "control"),
        ([], {"max_entrants": 3}, "from 4"),
        ([], {"round_start_times": [at(11 * YEAR)]}, "10 years"),
        ([], {"round_start_times": [at(9), at(8)]}, "in order"),
        ([], {"round_start_times": [at(9)], "check_in_time": at(10)}, "check_in_time"),
        ([], {"entry_requirements": {"min_rating": 2, "max_rating": 1}}, "min_rating"),
        (["format.rated"], {"format": {"rated": True}}, "format.rated"),
    ],
)
def test_a_bad_edit_names_its_cause(fields, values, named):
    hall = Hall(4, stage("swiss", 2))
    assert named in str(refused(hall.edit, *fields, **values))


def test_only_stages_that_have_not_begun_can_change():
    hall = Hall(8, stage("swiss"), stage("finals", cut=4))
    hall.start()
    assert views.summary(hall.state).stages_begun == 1
    longer = {"stages": [stage("swiss", 2), stage("finals", cut=4)]}
    assert refused(hall.edit, "format.stages", format=longer).reason == "ALREADY_PLAYED"
    assert refused(hall.edit, "format.bye_points", format={"bye_points": 1}).reason == "ALREADY_PLAYED"
    hall.edit(
        "format.stages", format={"stages": [stage("swiss", round_time_limit="60s"), stage("finals", 1, 5, cut=5)]}
    )
    hall.play_round()
    assert [len(table) for table in hall.tables()] == [5]
    hall.play_round()
    hall.edit(name="The Cup")
    assert refused(hall.edit, max_entrants=9).reason == "TOURNAMENT_OVER"


def test_a_launch_that_is_repeated_asks_for_the_same_match_and_the_next_has_the_new_clock():
    hall = Hall(4, stage("swiss", 2))
    hall.do(progress.call_round, 0)
    hall.do(progress.store_seating, 1, seat_round(hall.state.competition, 0, "s"))
    ((errand, _),) = hall.state.errands.values()
    first = match_request(hall.state, errand)
    edit = {"tournament": {"format": {"clock": {"allowance": "7s"}}}, "fields": ["format.clock"]}
    for act in ({"edit": edit}, {"reissue_code": {"entrant_id": 1}}):
        hall.do(acts.direct, ParseDict(act, pb.OrganiserAct()), "org")
    hall.claim(9, 1)
    assert match_request(hall.state, errand) == match_request(hall.folded(), errand) == first
    hall.play_round()
    second = match_request(hall.state, hall.launches()[-1]).match
    assert second.clock.allowance.seconds == 7
    assert player(9) in second.seats


def test_turning_check_in_on_has_all_but_ai_entrants_check_in():
    hall = Hall(2, stage("swiss"))
    hall.add({"name": "Bot", "bot_level": "random"})
    hall.edit(check_in_time=at(60))
    assert views.summary(hall.state).present_count == 1
    hall.edit("check_in_required")
    assert views.summary(hall.state).present_count == 3


def test_edits_are_limited(monkeypatch):
    monkeypatch.setattr(editing, "MAX_EDITS", 1)
    hall = Hall(0, stage("swiss"))
    hall.edit(name="One")
    assert refused(hall.edit, name="Two").reason == "TOO_MANY_CHANGES"


def test_an_entrants_new_details_stay_off_the_record():
    hall = Hall(0, stage("swiss"))
    hall.add({"name": "Anne", "club": "Cork", "rating": 5}, {"name": "Bob"})
    hall.act(edit_entrant={"entrant_id": 1, "name": "Ann", "club": "Cork", "clear_rating": True})
    ann = hall.state.entrant(1)
    assert (ann.name, ann.club, ann.rating) == ("Ann", "Cork", None)
    assert hall.state.acts[-1].edit_entrant == pb.OrganiserAct.EditEntrant(entrant_id=1, name="", clear_rating=True)
    assert refused(hall.act, edit_entrant={"entrant_id": 2, "name": "ANN"}).reason == "DUPLICATE_ENTRANT"
    assert "no teams" in str(refused(hall.act, edit_entrant={"entrant_id": 2, "team": "Red"}))
    hall.add({"name": "Anne"})


def test_an_entrant_changes_team_until_they_have_played():
    hall = Hall(0, stage("duplicate", 2, size=2), title="lotr")
    for number, team in enumerate(["Red", "Red", "Blue", ""], 1):
        hall.sign_up(number, team=team)
    assert refused(hall.act, edit_entrant={"entrant_id": 3, "team": "red"}).reason == "TEAM_FULL"
    hall.act(edit_entrant={"entrant_id": 1, "team": "blue"})
    hall.act(edit_entrant={"entrant_id": 4, "team": "Red"})
    hall.start()
    assert sorted(map(sorted, hall.tables())) == [[1, 3], [2, 4]]
    assert {side: line.members[0].team for side, line in hall.lines().items()} == {2: "Red", 3: "Blue"}
    assert refused(hall.act, edit_entrant={"entrant_id": 1, "team": "Green"}).reason == "ALREADY_PLAYED"


@pytest.mark.parametrize(
    ("more", "stages", "refusable"),
    [
        ({"description": "Hello", "time_zone": "UTC"}, [stage("heats")], False),
        ({"entry_requirements": {"no_bot_accounts": True}}, [stage("heats")], True),
        ({}, [stage("heats", 2, simultaneous=True)], True),
    ],
)
def test_a_creation_that_the_first_release_would_misread_has_an_event_that_it_refuses(more, stages, refusable):
    events = TournamentEntry.FromString(Hall(0, *stages, **more).log[0]).events
    assert [event.WhichOneof("kind") for event in events] == ["created"] + ["edited"] * refusable
