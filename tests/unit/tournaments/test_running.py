from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from tablestream.api.store.v1.tournaments_pb2 import TournamentEntry
from tablestream.api.v1 import tournament_pb2 as pb
from tablestream.infra.errors import Refusal
from tablestream.tournaments.domain import acts, entry, progress, views
from tablestream.tournaments.domain.pairing import seat_round
from tablestream.tournaments.domain.points import awards
from tablestream.tournaments.domain.standings import standings
from tablestream.tournaments.domain.state import State
from tests.unit.tournaments.hall import START, Hall, player, refused, stage


def at(seconds):
    return Timestamp(seconds=START // 1000 + seconds).ToJsonString()


def started(entrants=8, rounds=3, kind="swiss", **more):
    hall = Hall(entrants, stage(kind, rounds), **more)
    hall.start()
    return hall


def seated(hall):
    return sorted(entrant for table in hall.tables() for entrant in table)


def folded(log):
    state = State()
    for data in log:
        state.apply(TournamentEntry.FromString(data))
    return state


def test_starting_a_round_twice_changes_nothing():
    hall = started()
    log = list(hall.log)
    hall.act(start_round={"round": 1})
    assert hall.log == log
    assert refused(hall.act, start_round={"round": 2}).reason == "ROUND_NOT_READY"


def test_a_round_is_seated_from_the_field_at_its_call_however_late_and_only_once():
    hall = Hall(8, stage("swiss", 3))
    hall.do(acts.direct, pb.OrganiserAct(start_round={"round": 1}), "org")
    hall.sign_up(9)
    hall.do(entry.withdraw, hall.state.entrant(3))
    call = folded(hall.log).call
    hall.settle()
    assert hall.tables() == started().tables()
    assert [(e.match_id, e.seat) for e in hall.controls("resign")] == [progress.seats_of(hall.state, 3)[0][1:3]]
    assert not hall.do(progress.store_seating, 1, seat_round(call.competition, call.stage, "s"))


def test_a_result_delivered_twice_or_after_its_correction_changes_nothing():
    hall = started()
    first, corrected = hall.result(1, [4, 3, 2, 1]), hall.result(1, [1, 2, 3, 4], revision=2)
    hall.deliver(corrected, first, corrected)
    log = list(hall.log)
    hall.deliver(first)
    hall.deliver(corrected)
    assert hall.log == log
    assert hall.order()[0] == hall.tables()[0][3]


def test_a_correction_changes_standings_but_not_a_round_already_seated():
    hall = started()
    hall.play_round()
    tables, last = hall.tables(2), max(hall.tables(1)[0])
    scores = [99 if entrant == last else 1 for entrant in hall.tables(1)[0]]
    hall.act(correct={"round": 1, "table": 1, "scores": scores}, reason="Miscounted")
    asked = hall.errands[-1].correction
    assert (list(asked.scores), asked.reason, asked.author_id) == (scores, "Miscounted", "org")
    hall.finish_table(1, scores, round_number=1, revision=2)
    assert (hall.lines()[last].points, hall.tables(2)) == (13, tables)


def test_rounds_start_on_schedule_but_never_before_the_last_table_ends():
    hall = Hall(8, stage("swiss", 3), round_start_times=[at(100), at(200), at(1000)], form={"round_break": "30s"})
    assert progress.wake_time(hall.state, hall.now) == START + 100_000
    for seconds, finishing, round_number in [(99, 0, 0), (1, 0, 1), (200, 1, 1), (29, 0, 1), (1, 1, 2), (669, 0, 2)]:
        hall.wait(seconds)
        assert hall.state.round_number == round_number
        if finishing:
            hall.play_round()
    hall.wait(1)
    assert hall.state.round_number == 3


def test_a_scheduled_round_waits_for_enough_people_and_says_so():
    hall = Hall(1, stage("heats"), round_start_times=[at(10)])
    hall.wait(20)
    assert "present now: 1" in views.summary(hall.state).obstacle
    hall.sign_up(2)
    hall.settle()
    assert seated(hall) == [1, 2]


def test_a_tournament_with_too_few_left_finishes_by_itself():
    hall = started(2, manual_rounds=True)
    hall.play_round()
    hall.act(withdraw={"entrant_id": 2})
    assert (hall.state.status, hall.order()) == (pb.TOURNAMENT_STATUS_FINISHED, [1, 2])


def test_at_the_time_limit_ai_seats_finish_the_open_tables_once():
    hall = started(form={"round_time_limit": "600s"})
    hall.finish_table(1, [4, 3, 2, 1])
    hall.wait(599)
    assert hall.controls("end") == []
    hall.wait(1)
    hall.wait(600)
    assert [(errand.match_id, errand.control.end.abort) for errand in hall.controls("end")] == [("cup-r1-t2", False)]


def test_a_pause_stops_the_time_limit_and_an_extension_moves_it():
    hall = started(form={"round_time_limit": "600s"})
    hall.act(pause={})
    hall.wait(1000)
    hall.act(resume={})
    hall.act(extend={"duration": "60s", "entrant_id": hall.tables()[1][2]})
    assert [len(hall.controls(kind)) for kind in ("pause", "resume", "end")] == [2, 2, 0]
    assert [(errand.match_id, errand.seat) for errand in hall.controls("extend")] == [("cup-r1-t2", 2)]
    assert [table.deadline - hall.now for table in hall.state.latest.tables] == [600_000, 660_000]


def test_an_outage_moves_the_time_limit_once_by_what_fell_in_the_round():
    hall = started(form={"round_time_limit": "600s"})
    outages = [range(START - 50_000, START + 10_000), range(START + 100_000, START + 900_000)]
    hall.now = START + 900_000
    assert [hall.do(progress.advance, outages) for _ in range(2)] == [1, 0]
    assert {table.deadline - START for table in hall.state.latest.tables} == {1_410_000}


def test_a_pause_holds_back_the_next_round():
    hall = started()
    hall.act(pause={})
    hall.play_round()
    assert hall.state.round_number == 1
    hall.act(resume={})
    assert hall.state.round_number == 2


def test_a_replay_aborts_the_match_and_ignores_its_late_result():
    hall = started()
    late, tables = hall.result(1, [4, 3, 2, 1]), hall.tables()
    hall.act(replay={"round": 1, "table": 1})
    assert [(errand.match_id, errand.control.end.abort) for errand in hall.controls("end")] == [("cup-r1-t1", True)]
    assert (hall.launches()[-1].match_id, hall.tables()) == ("cup-r1-t1-replay1", tables)
    hall.deliver(late)
    assert hall.state.table(1, 1).result is None
    assert hall.errands[-1].correction.aborted


def test_replaying_the_last_round_reopens_the_tournament_but_an_earlier_round_is_past_it():
    hall = started(rounds=2)
    hall.play_out()
    assert refused(hall.act, replay={"round": 1, "table": 1}).reason == "ROUND_OVER"
    hall.act(replay={"round": 2, "table": 1})
    assert hall.state.status == pb.TOURNAMENT_STATUS_PLAYING
    hall.play_round()
    assert hall.state.status == pb.TOURNAMENT_STATUS_FINISHED


def test_only_those_who_have_claimed_and_checked_in_are_seated():
    hall = Hall(4, stage("heats", 2), check_in_time=at(60))
    hall.add({"name": "Ann"}, {"name": "Bob"})
    assert refused(hall.do, entry.check_in, hall.state.entrant(1)).reason == "CHECK_IN_NOT_OPEN"
    hall.wait(60)
    hall.do(entry.claim, player(5), entry.written_code(hall.state.entrant(5).claim_code).lower())
    for number in (1, 2, 5):
        hall.do(entry.check_in, hall.state.entrant(number))
    hall.start()
    assert seated(hall) == [1, 2, 5]


def test_a_claim_code_works_once_and_for_a_player_with_no_other_place():
    hall = Hall(0, stage("heats"), roster_only=True)
    hall.add({"name": "Ann"}, {"name": "Bob"})
    ann, bob = (hall.state.entrant(number).claim_code for number in (1, 2))
    assert refused(hall.sign_up, 1).reason == "ROSTER_ONLY"
    assert refused(hall.do, entry.claim, player(1), "-").reason == "WRONG_CLAIM_CODE"
    assert [hall.do(entry.claim, player(1), ann) for _ in range(2)] == [1, 0]
    assert refused(hall.do, entry.claim, player(2), ann).reason == "WRONG_CLAIM_CODE"
    assert refused(hall.do, entry.claim, player(1), bob).reason == "DUPLICATE_ENTRANT"


def test_a_roster_with_a_name_already_in_adds_nobody():
    hall = Hall(0, stage("heats"))
    hall.add({"name": "Ann O'Neil"})
    refusal = refused(hall.add, {"name": "Bob"}, {"name": "ann  o’neil"})
    assert (refusal.reason, refusal.metadata, len(hall.state.entrants)) == ("DUPLICATE_ENTRANT", {"index": "1"}, 1)


def test_a_withdrawal_frees_a_place_in_a_full_tournament():
    hall = Hall(2, stage("heats"), max_entrants=2)
    assert refused(hall.sign_up, 3).reason == "TOURNAMENT_FULL"
    hall.do(entry.withdraw, hall.state.entrant(1))
    hall.sign_up(3)
    assert refused(hall.sign_up, 1).reason == "TOURNAMENT_FULL"


def test_heats_keep_their_plan_and_are_planned_again_for_a_late_entrant():
    perfect = started(16, 5, "heats")
    perfect.play_out()
    assert (
        len({frozenset((a, b)) for n in range(1, 6) for t in perfect.tables(n) for a in t for b in t if a != b}) == 120
    )
    hall = started(15, 3, "heats")
    hall.sign_up(16)
    hall.play_round()
    assert seated(hall) == list(range(1, 17))


def test_entry_closes_at_the_round_that_was_set_or_else_at_the_cut():
    hall = Hall(8, stage("swiss", 2), stage("finals", cut=4), last_entry_round=1)
    hall.start()
    assert refused(hall.sign_up, 9).reason == "ENTRY_CLOSED"
    hall.add({"name": "Late"})
    hall.play_round()
    hall.play_round()
    assert refused(hall.add, {"name": "Later"}).reason == "ENTRY_CLOSED"


def test_a_no_show_is_not_seated_again_until_they_check_in():
    hall = started()
    hall.play_round(leavers=[1])
    assert 1 not in seated(hall)
    hall.do(entry.check_in, hall.state.entrant(1))
    hall.play_round()
    assert (1 in seated(hall), hall.lines()[1].points) == (True, 0)


def test_a_no_show_whose_ai_won_at_the_time_limit_can_be_made_to_forfeit_and_be_pardoned():
    hall = started(4, manual_rounds=True)
    hall.play_round()
    hall.act(no_show={"entrant_id": 1})
    assert [hall.lines()[entrant].points for entrant in (1, 2)] == [0, 13]
    hall.act(correct={"round": 1, "table": 1, "pardoned_seats": [hall.tables()[0].index(1)]})
    assert (hall.lines()[1].points, hall.state.entrant(1).present) == (13, True)


def test_new_scores_go_to_scoring_with_the_earlier_pardons():
    hall = started(4, manual_rounds=True)
    hall.play_round(leavers=[1])
    seat = hall.tables()[0].index(1)
    for correction in ({"pardoned_seats": [seat]}, {"scores": [4, 3, 2, 1]}):
        hall.act(correct={"round": 1, "table": 1, **correction})
    hall.settle()
    assert [errand.correction.pardoned_seats for errand in hall.errands[-2:]] == [[seat], [seat]]


def test_withdrawing_resigns_the_seat_unless_it_is_for_after_the_round():
    hall = started()
    hall.do(entry.withdraw, hall.state.entrant(1), after_round=True)
    hall.do(entry.withdraw, hall.state.entrant(2))
    hall.settle()
    assert [(e.match_id, e.seat) for e in hall.controls("resign")] == [progress.seats_of(hall.state, 2)[0][1:3]]
    hall.play_round(leavers=[2])
    assert (seated(hall), hall.lines()[1].points) == (list(range(3, 9)), 13)


def test_the_disqualified_cannot_come_back_by_themselves():
    hall = started()
    hall.act(disqualify={"entrant_id": 1})
    assert refused(hall.sign_up, 1).reason == refused(hall.do, entry.check_in, hall.state.entrant(1)).reason
    assert not hall.do(entry.withdraw, hall.state.entrant(1))
    hall.act(reinstate={"entrant_id": 1})
    hall.play_round()
    assert (1 in seated(hall), hall.lines()[1].points) == (True, 0)


def test_a_match_that_cannot_be_started_holds_no_round_up():
    hall = started(4)
    hall.do(progress.record_errands, [], ["cup-r1-t1"])
    hall.settle()
    assert hall.state.round_number == 2


def test_cancelling_aborts_the_open_matches_and_ends_everything():
    hall = started()
    hall.act(cancel={}, reason="Storm")
    assert [errand.control.end.abort for errand in hall.controls("end")] == [True, True]
    assert refused(hall.act, replay={"round": 1, "table": 1}).reason == "TOURNAMENT_OVER"
    assert [(act.WhichOneof("kind"), act.reason, act.organiser_id) for act in hall.state.acts] == [
        ("start_round", "", "org"),
        ("cancel", "Storm", "org"),
    ]


@pytest.mark.parametrize(
    "correction",
    [
        {},
        {"scores": [1, 2]},
        {"places": [1, 1, 2, 3]},
        {"won": True},
        {"pardoned_seats": [0]},
        {"pardoned_seats": [-1]},
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(correction):
    hall = started()
    hall.play_round()
    assert refused(hall.act, correct={"round": 1, "table": 1, **correction}).reason == "INVALID_FIELD"


def run_wild(seed):
    """Return a tournament in which anything is tried at any time."""
    rng = Random(seed)
    teams = seed % 3 == 0
    stages = [stage("heats", 2, min_table_size=3), stage("swiss", 2), stage("finals", cut=8), stage("finals", cut=3)]
    stages = [stage("duplicate", 3, size=2), stage("duplicate", 2, size=2, cut=2)] if teams else stages
    hall = Hall(rng.randint(4, 14), *stages, title="lotr" if teams else "elgrande", chance=seed)

    def finish():
        if hall.state.latest:
            table = rng.choice(hall.state.latest.tables)
            scores = [rng.randint(0, 3)] * 2 if teams else [rng.randint(0, 3) for _ in table.entrants]
            leavers = [entrant for entrant in table.entrants if rng.random() < 0.05]
            hall.finish_table(table.number, scores, leavers=leavers, aborted=rng.random() < 0.05)

    for _ in range(150):
        who, table = rng.randint(1, 16), {"round": hall.state.round_number, "table": rng.randint(1, 3)}
        on_entrant = rng.choice(["withdraw", "no_show", "disqualify", "reinstate", "reinstate", "check_in", "check_in"])
        kinds = [{on_entrant: {"entrant_id": who}}, {"pause": {}}, {"resume": {}}, {"resume": {}}, {"replay": table}]
        kinds += [{"start_round": {"round": table["round"] + 1}}, {"extend": {"duration": "9s", "entrant_id": who}}]
        try:
            match rng.randrange(8):
                case 0:
                    hall.sign_up(who, team=rng.choice(["", "", "A", "B"]))
                case 1:
                    hall.wait(rng.choice([1, 20_000]))
                case 2 | 3 | 4:
                    hall.act(**rng.choice(kinds))
                case _:
                    finish()
        except Refusal:
            pass
        views.summary(hall.state)
        check_counts(hall.state)
    return hall


def check_counts(state):
    """What the state counts as it goes is what going through the field gives."""
    competition, counts, entrants = state.competition, state.headcount, state.entrants.values()
    sides = {side: competition.status_of(members) for side, members in competition.sides().items()}
    survivors = competition.survivors()
    assert counts.entrants == Counter(entrant.status for entrant in entrants)
    assert counts.sides == Counter(sides.values())
    assert counts.survivors == (survivors and Counter(sides[side] for side in survivors))
    assert counts.teamless == sum(entrant.present and not entrant.side for entrant in entrants)
    for played in competition.rounds:
        assert played.open_count == len(played.open_tables())
        assert played.has_all_results() == all(table.result is not None for table in played.tables)
        assert awards(competition, played) == awards(competition, replace(played, matchpoints=None))
    tables = state.latest.tables if state.latest else []
    assert state.tables_of == {entrant: [table.number] for table in tables for entrant in table.entrants}


@pytest.mark.parametrize("seed", range(24))
def test_whatever_happens_nobody_sits_twice_and_the_log_gives_the_same_standings(seed):
    hall = run_wild(seed)
    assert hall.state.competition.rounds
    for played in hall.state.competition.rounds:
        everybody = [*played.byes, *(entrant for table in played.tables for entrant in table.entrants)]
        assert len(everybody) == len(set(everybody))
    ids = [errand.match_id for errand in hall.launches()]
    assert len(ids) == len(set(ids))
    assert standings(folded(hall.log).competition) == standings(hall.state.competition)
    assert sorted(hall.order()) == sorted(hall.state.competition.sides())


def test_a_log_of_the_first_format_still_opens():
    log = [bytes.fromhex(line) for line in (Path(__file__).parent / "log_format_1.hex").read_text().split()]
    state = folded(log)
    assert (state.status, state.round_number) == (pb.TOURNAMENT_STATUS_PLAYING, 3)
    expected = [(1, 0), (5, 0), (4, 0), (6, 0), (9, 12), (7, 10), (8, 2), (3, 0), (2, 13)]
    assert [(line.side, line.points) for line in standings(state.competition)] == expected


def test_a_newer_format_is_refused():
    assert refused(State().apply, TournamentEntry(format_version=2)).reason == "FORMAT_TOO_NEW"
