from tablestream.api.v1 import series_pb2 as pb
from tablestream.api.v1.tournament_pb2 import Entrant, OrganiserAct
from tablestream.tournaments.series.domain import members
from tablestream.tournaments.series.domain.season_table import season_table
from tests.unit.series.office import Office, event, outcome, play
from tests.unit.tournaments.hall import player, refused


def table(*halls, successors=None, **rules):
    lines = season_table(pb.RecurringRules(points=[10, 6, 3], **rules), [*map(outcome, halls)], successors or {})
    return [(line.rank, line.player_id, line.points) for line in lines]


def league(joined, size=3, **rules):
    office = Office(joined, league={"division_size": size, "promoted": 1, **rules})
    office.next_season()
    return office


def finish(office):
    for hall in office.halls:
        if not hall.state.over:
            play(hall)
    return office.next_season()


def test_only_the_best_results_of_finished_events_count_and_the_others_break_ties():
    events = play(event(1, 2, 3, 4)), play(event(2, 3, 1)), event(4, 3)
    assert table(*events) == [(1, "p2", 16), (2, "p1", 13), (3, "p3", 9), (4, "p4", 0)]
    assert table(*events, best_results=1, attendance_points=1)[:2] == [(1, "p2", 11), (2, "p1", 11)]
    assert table(play(event(1, 2)), play(event(2, 1))) == [(1, "p1", 16), (1, "p2", 16)]


def test_corrections_disqualifications_and_no_shows_flow_into_the_table():
    hall = play(event(1, 2, 3, 4), absent=[4])
    assert table(hall, attendance_points=1) == [(1, "p1", 11), (2, "p2", 7), (3, "p3", 4)]
    hall.deliver(hall.result(1, hall.tables()[0], leavers=[4], revision=2))
    assert table(hall) == [(1, "p3", 10), (2, "p2", 6), (3, "p1", 3)]
    hall.act(disqualify={"entrant_id": 3})
    assert table(hall) == [(1, "p2", 10), (2, "p1", 6)]


def test_a_place_that_changed_hands_has_one_line():
    assert table(play(event(1, 2)), play(event(9, 2)), successors={"p1": "p9"}) == [(1, "p9", 20), (2, "p2", 12)]


def test_the_best_go_up_the_last_go_down_and_newcomers_start_at_the_bottom():
    office = league(9)
    office.join(10, 11)
    assert refused(office.start_next).reason == "SERIES_NOT_READY"
    assert finish(office) == [[1, 2, 4], [3, 5, 7], [6, 8, 9], [10, 11]]


def test_a_gap_is_filled_by_a_reprieve_and_then_from_below_and_a_small_last_division_is_merged():
    office = league(9)
    office.do(members.leave, "p1")
    assert finish(office) == [[2, 4, 3], [5, 7, 6], [8, 9]]
    office.do(members.leave, "p2")
    office.do(members.remove, office.state.member(4))
    assert finish(office) == [[5, 3, 7], [8, 6, 9]]
    office.join(1)
    assert finish(office) == [[5, 3, 8], [7, 6, 9, 1]]


def test_whoever_never_turned_up_is_dropped_unless_they_ask_to_stay():
    office = league(6)
    play(office.halls[0], absent=[1, 2])
    office.join(2)
    assert finish(office) == [[3, 4, 5], [6, 2]]
    assert office.state.member(1).status == pb.SERIES_MEMBER_STATUS_ABSENT
    office.join(1)
    assert finish(office)[-1][-1] == 1


def test_the_disqualified_go_down_and_a_cancelled_division_stays_as_it_was():
    office = league(9)
    play(office.halls[0]).act(disqualify={"entrant_id": 1})
    office.halls[2].act(cancel={})
    assert finish(office) == [[2, 3, 4], [1, 5, 6], [7, 8, 9]]


def test_a_roster_is_ordered_by_rating_and_a_place_is_kept_through_a_late_or_a_new_code():
    office = Office(2, league={"division_size": 2})
    office.do(members.add_roster, [Entrant(name=f"N{n}", rating=n) for n in range(3, 7)])
    for number in (3, 4):
        office.do(members.claim, player(number), office.state.member(number).claim_code.lower())
    assert office.next_season() == [[4, 3], [1, 2]]

    office.do(members.claim, player(1), code := office.state.member(5).claim_code)
    assert (office.state.held_by("p1").name, office.state.held_by("p1").division) == ("N5", 2)
    assert not office.do(members.claim, player(1), code)
    assert refused(office.do, members.claim, player(8), code).reason == "WRONG_CLAIM_CODE"
    office.do(members.reissue_code, office.state.member(4))
    office.do(members.claim, player(9), office.state.member(4).claim_code)
    assert office.state.held_by("p4") is None
    assert finish(office) == [[9, 1], [3, 2]]


def test_an_edit_of_a_member_changes_only_what_it_gives():
    office, edit = Office(), OrganiserAct.EditEntrant
    office.do(members.add_roster, [Entrant(name="Ann", club="Cork", rating=1), Entrant(name="Bob")])
    office.do(members.edit, edit(entrant_id=1, name=" Anne ", clear_rating=True))
    edited = office.state.member(1)
    assert (edited.name, edited.club, edited.rating) == ("Anne", "Cork", None)
    assert refused(office.do, members.edit, edit(entrant_id=1, name="bob")).reason == "DUPLICATE_ENTRANT"
    assert refused(office.do, members.edit, edit(entrant_id=1, name="")).reason == "INVALID_FIELD"


def test_joining_has_its_rules():
    assert refused(Office(template={"roster_only": True}).join, 1).reason == "ROSTER_ONLY"
    office = Office(2, template={"max_entrants": 2})
    assert refused(office.join, 3).reason == "SERIES_FULL"
    office.do(members.remove, office.state.member(1))
    assert refused(office.join, 1).reason == "MEMBER_REMOVED"
    for _ in range(10):
        office.do(members.leave, "p2")
        office.join(2)
    office.do(members.leave, "p2")
    assert refused(office.join, 2).reason == "TOO_MANY_CHANGES"
    assert refused(office.do, members.reinstate, office.state.member(2)).reason == "INVALID_FIELD"
